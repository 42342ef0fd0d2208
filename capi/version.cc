#include "tenure/version.h"

int tenure_version() { return TENURE_VERSION; }
