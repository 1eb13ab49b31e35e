#pragma once
/// @file
/// `HybridOptions` is in hybrid_lds.hpp.

#include <dynsurf/dynamics/hybrid_lds.hpp>
