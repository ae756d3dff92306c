// This operator restores a claim from a backup, and with it the password in the account Secret, which another operator
// has made.
package main

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"example.com/operators/internal/operator"
	"example.com/operators/kubeblocks/api"
)

const (
	clusterLabel     = "app.kubernetes.io/instance"
	restoredPassword = "restored"
	populating       = corev1.PersistentVolumeClaimConditionType("Populating")
	restored         = corev1.PersistentVolumeClaimConditionType("Restored")
)

var (
	errNotYet    = errors.New("the account Secret is being replaced")
	errNoCluster = errors.New("there is no Cluster to restore")
)

type ClaimReconciler struct {
	client.Client
	live   client.Reader
	design string
}

func (r *ClaimReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	claim := &corev1.PersistentVolumeClaim{}
	if err := r.Get(ctx, req.NamespacedName, claim); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	cluster := client.ObjectKey{Namespace: claim.Namespace, Name: claim.Labels[clusterLabel]}
	isRestored := func(c corev1.PersistentVolumeClaimCondition) bool { return c.Type == restored }
	done := slices.ContainsFunc(claim.Status.Conditions, isRestored)
	if done || cluster.Name == "" || !claim.DeletionTimestamp.IsZero() {
		return ctrl.Result{}, nil
	}

	switch err := r.restoreAccount(ctx, cluster); {
	case errors.Is(err, errNotYet):
		return ctrl.Result{RequeueAfter: 20 * time.Millisecond}, nil
	case errors.Is(err, errNoCluster):
		return ctrl.Result{}, nil
	case err != nil:
		return ctrl.Result{}, err
	}
	patch := client.MergeFrom(claim.DeepCopy())
	claim.Status.Conditions = append(claim.Status.Conditions,
		corev1.PersistentVolumeClaimCondition{Type: populating, Status: corev1.ConditionTrue},
		corev1.PersistentVolumeClaimCondition{Type: restored, Status: corev1.ConditionTrue})
	return ctrl.Result{}, r.Status().Patch(ctx, claim, patch)
}

func (r *ClaimReconciler) restoreAccount(ctx context.Context, cluster client.ObjectKey) error {
	account := &corev1.Secret{}
	err := r.live.Get(ctx, api.AccountKey(cluster), account)
	if apierrors.IsNotFound(err) {
		return r.createRestored(ctx, cluster)
	}
	if err != nil {
		return err
	}
	if account.Immutable != nil && *account.Immutable && string(account.Data["password"]) != restoredPassword {
		return r.replace(ctx, cluster, account)
	}
	patch := client.MergeFrom(account.DeepCopy())
	account.Data = api.Account(cluster, restoredPassword).Data
	return r.Patch(ctx, account, patch)
}

func (r *ClaimReconciler) replace(ctx context.Context, cluster client.ObjectKey, account *corev1.Secret) error {
	if r.design == "original" {
		if err := r.Delete(ctx, account); client.IgnoreNotFound(err) != nil {
			return err
		}
		return r.createRestored(ctx, cluster)
	}

	if controllerutil.RemoveFinalizer(account, api.ClusterFinalizer) {
		if err := r.Update(ctx, account); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	if !account.DeletionTimestamp.IsZero() {
		return errNotYet
	}
	var options []client.DeleteOption
	if r.design == "pr-uid" {
		options = append(options, client.Preconditions{UID: &account.UID})
	}
	if err := r.Delete(ctx, account, options...); client.IgnoreNotFound(err) != nil {
		return err
	}
	return errNotYet
}

func (r *ClaimReconciler) createRestored(ctx context.Context, name client.ObjectKey) error {
	cluster := &api.Cluster{}
	err := r.live.Get(ctx, name, cluster)
	if apierrors.IsNotFound(err) || !cluster.DeletionTimestamp.IsZero() {
		return errNoCluster
	}
	if err != nil {
		return err
	}
	account := api.Account(name, restoredPassword)
	if err := controllerutil.SetOwnerReference(cluster, account, r.Scheme()); err != nil {
		return err
	}
	return r.Create(ctx, account)
}

func main() {
	design := operator.ParseDesign(api.Designs()...)
	operator.Register[api.Cluster](api.Group)
	operator.Run(ctrl.Options{}, func(mgr ctrl.Manager) error {
		return ctrl.NewControllerManagedBy(mgr).
			For(&corev1.PersistentVolumeClaim{}).
			Complete(&ClaimReconciler{mgr.GetClient(), mgr.GetAPIReader(), design})
	})
}
