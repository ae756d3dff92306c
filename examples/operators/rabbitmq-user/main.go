// This operator keeps a broker account for each User, as RabbitMQ's topology operator does. To delete the account it
// reads the name from a Secret. Its model is examples/gallery/rabbitmq-user-needs-deleted-secret.probate.
package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"example.com/operators/internal/operator"
)

const (
	group   = "rabbitmq.example.com"
	cleanup = "rabbitmq.com/user"
)

type User struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Status            UserStatus `json:"status,omitzero"`
}

type UserStatus struct {
	Username string `json:"username,omitempty"`
}

func (u *User) DeepCopyObject() runtime.Object { return operator.Copy(u) }

// Account stands for an account in the broker, which no garbage collector removes.
type Account struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}

func (a *Account) DeepCopyObject() runtime.Object { return operator.Copy(a) }

type UserReconciler struct {
	client.Client
	design string
}

func (r *UserReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	user := &User{}
	if err := r.Get(ctx, req.NamespacedName, user); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}

	if !user.DeletionTimestamp.IsZero() {
		if err := r.deleteAccount(ctx, user); err != nil {
			return ctrl.Result{}, err
		}
		controllerutil.RemoveFinalizer(user, cleanup)
		return ctrl.Result{}, r.Update(ctx, user)
	}

	if controllerutil.AddFinalizer(user, cleanup) {
		if err := r.Update(ctx, user); err != nil {
			return ctrl.Result{}, err
		}
	}
	if user.Status.Username == "" {
		secret := credentials(user)
		secret.StringData = map[string]string{"username": user.Name}
		if err := ctrl.SetControllerReference(user, secret, r.Scheme()); err != nil {
			return ctrl.Result{}, err
		}
		if err := r.Create(ctx, secret); client.IgnoreAlreadyExists(err) != nil {
			return ctrl.Result{}, err
		}
		user.Status.Username = user.Name
		if err := r.Status().Update(ctx, user); err != nil {
			return ctrl.Result{}, err
		}
	}
	return ctrl.Result{}, client.IgnoreAlreadyExists(r.Create(ctx, account(user.Status.Username)))
}

func (r *UserReconciler) deleteAccount(ctx context.Context, user *User) error {
	username := user.Status.Username
	if r.design == "status-only" && username == "" {
		return nil // An account is made only after its name is in the status.
	}
	if r.design == "reported" || username == "" {
		secret := credentials(user)
		if err := r.Get(ctx, client.ObjectKeyFromObject(secret), secret); err != nil {
			return err
		}
		username = string(secret.Data["username"])
	}
	return client.IgnoreNotFound(r.Delete(ctx, account(username)))
}

func credentials(user *User) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: user.Namespace, Name: user.Name + "-credentials"}}
}

func account(username string) *Account {
	return &Account{ObjectMeta: metav1.ObjectMeta{Name: username}}
}

func main() {
	design := operator.ParseDesign("reported", "name-in-status", "status-only")
	operator.Register[User](group)
	operator.Register[Account](group)
	operator.Run(ctrl.Options{}, func(mgr ctrl.Manager) error {
		return ctrl.NewControllerManagedBy(mgr).For(&User{}).Complete(&UserReconciler{mgr.GetClient(), design})
	})
}
