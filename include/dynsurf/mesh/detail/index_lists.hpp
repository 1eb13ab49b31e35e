#pragma once
#include <dynsurf/mesh/mesh.hpp>
