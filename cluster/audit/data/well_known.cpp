#include "cluster/audit/data/well_known.h"

#include <fmt/core.h>

#include <array>
#include <cctype>

#include "base/text.h"
#include "model/kubernetes/catalog.h"

namespace probate::audit {
namespace {

struct BuiltInKind {
  std::string_view group;
  std::string_view name;
  std::string_view resource;
  bool isClusterScoped = false;
};

/// Those that commonly own objects or have owners.
constexpr auto builtInKinds = std::to_array<BuiltInKind>({
    {"", "Secret", "secrets"},
    {"", "ConfigMap", "configmaps"},
    {"", "Pod", "pods"},
    {"", "Service", "services"},
    {"", "ServiceAccount", "serviceaccounts"},
    {"", "Endpoints", "endpoints"},
    {"", "PersistentVolumeClaim", "persistentvolumeclaims"},
    {"", "ReplicationController", "replicationcontrollers"},
    {"", "Namespace", "namespaces", true},
    {"", "Node", "nodes", true},
    {"", "PersistentVolume", "persistentvolumes", true},
    {"apps", "Deployment", "deployments"},
    {"apps", "ReplicaSet", "replicasets"},
    {"apps", "StatefulSet", "statefulsets"},
    {"apps", "DaemonSet", "daemonsets"},
    {"apps", "ControllerRevision", "controllerrevisions"},
    {"batch", "Job", "jobs"},
    {"batch", "CronJob", "cronjobs"},
    {"policy", "PodDisruptionBudget", "poddisruptionbudgets"},
    {"coordination.k8s.io", "Lease", "leases"},
    {"discovery.k8s.io", "EndpointSlice", "endpointslices"},
    {"networking.k8s.io", "Ingress", "ingresses"},
    {"networking.k8s.io", "NetworkPolicy", "networkpolicies"},
    {"rbac.authorization.k8s.io", "Role", "roles"},
    {"rbac.authorization.k8s.io", "RoleBinding", "rolebindings"},
    {"rbac.authorization.k8s.io", "ClusterRole", "clusterroles", true},
    {"rbac.authorization.k8s.io", "ClusterRoleBinding", "clusterrolebindings", true},
    {"storage.k8s.io", "StorageClass", "storageclasses", true},
    {"apiextensions.k8s.io", "CustomResourceDefinition", "customresourcedefinitions", true},
    {"admissionregistration.k8s.io", "MutatingWebhookConfiguration", "mutatingwebhookconfigurations", true},
    {"admissionregistration.k8s.io", "ValidatingWebhookConfiguration", "validatingwebhookconfigurations", true},
});

}  // namespace

std::string lowerCase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

bool namesKind(std::string_view word, const GroupKind& kind) {
  const std::size_t dot = word.find('.');
  if (dot != std::string_view::npos && word.substr(dot + 1) != kind.group) return false;
  const std::string given = lowerCase(word.substr(0, dot));
  const std::string name = lowerCase(kind.name);
  return given == name || given == name + "s" || given == name + "es" ||
         (name.ends_with('y') && given == name.substr(0, name.size() - 1) + "ies");
}

bool isBuiltInFinalizer(std::string_view name) {
  constexpr auto others = std::to_array<std::string_view>(
      {claimFinalizer, definitionFinalizer, volumeFinalizer, namespaceFinalizer, "kubernetes.io/pv-controller",
       "kubernetes.io/vac-protection", "batch.kubernetes.io/job-tracking",
       "service.kubernetes.io/load-balancer-cleanup", "networking.k8s.io/service-cidr-finalizer",
       "resource.kubernetes.io/delete-protection"});
  return isCollectorsFinalizer(name) || std::find(others.begin(), others.end(), name) != others.end();
}

bool isBuiltInGroup(std::string_view group) {
  return group.find('.') == std::string_view::npos || group.ends_with(".k8s.io");
}

std::optional<bool> isBuiltInClusterScoped(const GroupKind& kind) {
  for (const BuiltInKind& each : builtInKinds) {
    if (each.name == kind.name && each.group == kind.group) return each.isClusterScoped;
  }
  return std::nullopt;
}

std::string_view builtInKindOf(std::string_view group, std::string_view resource) {
  for (const BuiltInKind& each : builtInKinds) {
    if (each.resource == resource && each.group == group) return each.name;
  }
  return "";
}

bool isTool(std::string_view manager) {
  // Each also stands for the longer names of its parts, such as kubectl-create and kustomize-controller.
  constexpr auto tools = std::to_array<std::string_view>({"helm",
                                                          "helmfile",
                                                          "tiller",
                                                          "kubectl",
                                                          "kustomize",
                                                          "argocd",
                                                          "flux",
                                                          "fleetagent",
                                                          "terraform",
                                                          "hashicorp",
                                                          "opentofu",
                                                          "pulumi",
                                                          "pulumi-kubernetes",
                                                          "ansible",
                                                          "skaffold",
                                                          "tilt",
                                                          "tanka",
                                                          "timoni",
                                                          "kapp",
                                                          "spinnaker",
                                                          "kubeadm",
                                                          "kube-controller-manager",
                                                          "kube-apiserver",
                                                          "kubelet",
                                                          "k3s",
                                                          "eks",
                                                          "k9s",
                                                          "oc",
                                                          "curl",
                                                          "manual"});
  const std::string name = lowerCase(manager);
  if (name.ends_with("operator")) return false;
  return std::any_of(tools.begin(), tools.end(), [&](std::string_view tool) {
    return name.starts_with(tool) &&
           (name.size() == tool.size() || std::isalpha(static_cast<unsigned char>(name[tool.size()])) == 0);
  });
}

bool isServiceAccount(std::string_view user) { return user.starts_with("system:serviceaccount:"); }

bool isControlPlane(std::string_view user) {
  if (!isServiceAccount(user)) return user.starts_with("system:") && user != "system:admin";
  // Add-ons live in kube-system too, so these go by name, less any "-controller".
  constexpr std::string_view accounts =
      " attachdetach certificate cloud-controller-manager cloud-provider clusterrole-aggregation cronjob daemon-set"
      " deployment disruption endpoint endpointslice endpointslicemirroring ephemeral-volume expand"
      " generic-garbage-collector horizontal-pod-autoscaler job namespace node persistent-volume-binder"
      " pod-garbage-collector pv-protection pvc-protection replicaset replication resource-claim resourcequota"
      " root-ca-cert-publisher route service service-account service-cidrs statefulset ttl ttl-after-finished"
      " volumeattributesclass-protection ";
  constexpr std::string_view prefix = "system:serviceaccount:kube-system:";
  constexpr std::string_view suffix = "-controller";
  if (!user.starts_with(prefix)) return false;
  user.remove_prefix(prefix.size());
  if (user.ends_with(suffix)) user.remove_suffix(suffix.size());
  return accounts.find(fmt::format(" {} ", user)) != std::string_view::npos;
}

std::string kubectlGetEverything(const std::string& space) {
  return fmt::format(
      "kubectl get \"$(kubectl api-resources{} --verbs=list -o name | paste -sd, -)\" {} -o yaml --show-managed-fields",
      space.empty() ? "" : " --namespaced", space.empty() ? "-A" : "-n " + shellWord(space));
}

std::string kubectlGet(const GroupKind& kind, const std::string& space, const std::string& name) {
  std::string command = "kubectl get " + shellWord(lowerCase(kind.name) + (kind.group.empty() ? "" : "." + kind.group));
  if (!name.empty()) command += " " + shellWord(name);
  return space.empty() ? command : command + " -n " + shellWord(space);
}

}  // namespace probate::audit
