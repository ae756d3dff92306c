# The finalizer is removed even if the delete has failed.
s/r.Delete(ctx, resource); client.IgnoreNotFound(err) != nil/r.Delete(ctx, resource); err != nil \&\& false/
