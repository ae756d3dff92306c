# No update of a Cluster queues it, not even the one that starts its deletion.
s|"example.com/operators/internal/operator"|&; "sigs.k8s.io/controller-runtime/pkg/predicate"|
s/For(&Cluster{})/&.WithEventFilter(predicate.LabelChangedPredicate{})/
