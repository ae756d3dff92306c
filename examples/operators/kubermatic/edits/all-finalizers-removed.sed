# Each cleanup removes the other's finalizer too.
s/return ctrl.Result{}, r.Patch(ctx, cluster, patch)/cluster.Finalizers = nil; &/
