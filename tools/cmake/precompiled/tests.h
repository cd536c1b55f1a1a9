// Precompiled for the test suites.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "tools/cmake/precompiled/standard.h"
