# The patches have no optimistic lock.
s/, client.MergeFromWithOptimisticLock{})/)/
