# The Resource is created before the finalizer that would clean it up is saved.
s/if controllerutil.AddFinalizer(cluster, r.finalizer) {/& if err := r.Create(ctx, resource); client.IgnoreAlreadyExists(err) != nil { return ctrl.Result{}, err };/
s/return ctrl.Result{}, client.IgnoreAlreadyExists(r.Create(ctx, resource))/return ctrl.Result{}, nil/
