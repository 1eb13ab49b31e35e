// The templates of learn/ that separate compilation builds once.

#include <dynsurf/learn/svm_training.hpp>
