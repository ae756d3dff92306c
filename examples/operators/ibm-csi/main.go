// This operator makes a ClusterRole and its binding for a namespaced object, as IBM's block CSI operator does.
// Its model is examples/gallery/ibm-csi-cluster-role-with-namespaced-owner.probate.
package main

import (
	"context"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"example.com/operators/internal/operator"
)

const cleanup = "csi.ibm.com/cleanup"

type IBMBlockCSI struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}

func (i *IBMBlockCSI) DeepCopyObject() runtime.Object { return operator.Copy(i) }

type DriverReconciler struct {
	client.Client
	design string
}

func (r *DriverReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	csi := &IBMBlockCSI{}
	if err := r.Get(ctx, req.NamespacedName, csi); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: csi.Name}}
	binding := &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: csi.Name},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: role.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: csi.Namespace, Name: csi.Name}},
	}

	// As upstream, this comes before the look at the deletion timestamp.
	if r.design == "finalizer" && controllerutil.AddFinalizer(csi, cleanup) {
		if err := r.Update(ctx, csi); err != nil {
			return ctrl.Result{}, err
		}
	}
	if !csi.DeletionTimestamp.IsZero() {
		if !controllerutil.RemoveFinalizer(csi, cleanup) {
			return ctrl.Result{}, nil
		}
		for _, object := range []client.Object{binding, role} {
			if err := r.Delete(ctx, object); client.IgnoreNotFound(err) != nil {
				return ctrl.Result{}, err
			}
		}
		return ctrl.Result{}, r.Update(ctx, csi)
	}

	kind, err := r.GroupVersionKindFor(csi)
	if err != nil {
		return ctrl.Result{}, err
	}
	for _, object := range []client.Object{role, binding} {
		if r.design == "reported" {
			// SetControllerReference would refuse this, but the API server accepts it.
			owner := metav1.NewControllerRef(csi, kind)
			owner.BlockOwnerDeletion = nil
			object.SetOwnerReferences([]metav1.OwnerReference{*owner})
		}
		if err := r.Create(ctx, object); client.IgnoreAlreadyExists(err) != nil {
			return ctrl.Result{}, err
		}
	}
	return ctrl.Result{}, nil
}

func main() {
	design := operator.ParseDesign("reported", "finalizer")
	operator.Register[IBMBlockCSI]("ibm-csi.example.com")
	operator.Run(ctrl.Options{}, func(mgr ctrl.Manager) error {
		return ctrl.NewControllerManagedBy(mgr).For(&IBMBlockCSI{}).Complete(&DriverReconciler{mgr.GetClient(), design})
	})
}
