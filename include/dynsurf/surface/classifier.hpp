#pragma once
/// @file
/// The whole surface classifier: signals, training, classifying, segmenting and evaluating.

#include <dynsurf/surface/built_in_model.hpp>
#include <dynsurf/surface/classify.hpp>
#include <dynsurf/surface/evaluate.hpp>
#include <dynsurf/surface/segment.hpp>
#include <dynsurf/surface/train.hpp>
