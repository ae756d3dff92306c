#pragma once
#include "base/suggestions.h"
