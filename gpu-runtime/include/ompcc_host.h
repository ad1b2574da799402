/* What generated host code calls: OpenMP on libomp, with the common cases done inline.
 * There is no library behind this but libomp, so objects without device code link with any driver. */
#ifndef OMPCC_HOST_H
#define OMPCC_HOST_H
#include "ompcc_offload.h"

#include "host/libomp.h"
#include "host/tool.h"
#include "host/team.h"
#include "host/sync.h"

#include "common/arithmetic.h"
#include "common/atomic.h"
#include "common/storage.h"
#include "common/scan.h"

#include "host/reduce.h"
#include "host/fork.h"
#include "host/schedule.h"
#include "host/dynamic.h"
#include "host/dependences.h"
#include "host/pace.h"
#include "host/tasks.h"
#include "host/task_reduce.h"
#include "host/target.h"
#endif
