probate_add_component(system
  SOURCES
    system/dead_values.cpp system/expr.cpp system/interpreter.cpp system/narrow.cpp system/register_code.cpp
    system/state_layout.cpp system/stepper.cpp system/value_set.cpp
  USES language)

probate_add_component(kubernetes
  SOURCES
    kubernetes/api_server.cpp kubernetes/caches.cpp kubernetes/catalog.cpp kubernetes/claim_protection.cpp
    kubernetes/collector.cpp kubernetes/event.cpp
    kubernetes/draft.cpp kubernetes/field_managers.cpp kubernetes/metadata.cpp kubernetes/namespace_controller.cpp
    kubernetes/record.cpp kubernetes/store.cpp kubernetes/vocabulary.cpp kubernetes/work_queue.cpp
  USES system)

probate_add_component(model
  SOURCES
    lowering/coder.cpp lowering/design.cpp lowering/executor.cpp lowering/initial_state.cpp lowering/lower.cpp
    lowering/storage.cpp lowering/thread_commands.cpp lowering/translate_calls.cpp lowering/translate_expressions.cpp
    lowering/translate_helpers.cpp
    lowering/translate_objects.cpp lowering/translate_statements.cpp lowering/value.cpp lowering/variant.cpp
    lowering/world.cpp
  USES kubernetes)

probate_add_component(outline
  SOURCES outline/fused_starts.cpp outline/fusion.cpp outline/lazy_events.cpp outline/outline_of.cpp
  USES model)
