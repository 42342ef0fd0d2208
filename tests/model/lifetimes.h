// The operations on weak edges, finalizers, pins, hashes, external memory and the limit.
#ifndef TENURE_TESTS_MODEL_LIFETIMES_H_
#define TENURE_TESTS_MODEL_LIFETIMES_H_

#include "tests/model/world.h"

namespace tenure::model {

bool SetWeakEdge(World& world);
bool SetEphemeronValue(World& world);
bool LoadWeakEdge(World& world);
bool AddFinalizer(World& world);
bool RunFinalizers(World& world);
bool PinOrUnpin(World& world);
bool HashObject(World& world);
bool ChangeExternalBytes(World& world);
bool ChangeLimit(World& world);

// Gives the heap a limit callback that raises the limit, drops roots or gives up.
void SetLimitCallback(World& world);

}  // namespace tenure::model

#endif  // TENURE_TESTS_MODEL_LIFETIMES_H_
