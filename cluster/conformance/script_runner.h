#pragma once

#include "cluster/sandbox/delaying_webhook.h"
#include "cluster/sandbox/quiescence.h"
#include "generators/scripts/recording.h"

namespace probate {

/// Runs a script's steps on a real cluster, and returns them with what came of them. A step that needs a copy or an
/// owner that no earlier step has got is left out. `tag` keeps its names apart from those of other scripts, with which
/// it shares the namespaces that it does not create itself.
/// With no webhook, the calls of a round are only sent at the same time.
Recording runScript(Sandbox& sandbox, QuiescenceDetector& quiescence, DelayingWebhook* webhook, const Recording& script,
                    const std::string& tag);

ObjectKey keyIn(const Sandbox& sandbox, const Recording& script, const std::string& id, const std::string& tag);

}  // namespace probate
