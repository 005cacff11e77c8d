package packs_test

import (
	"fmt"
	"testing"

	"wicket.example/wicket/internal/model/packs"
)

func cluster() sample {
	return sample{packs.Kubernetes(), map[string]string{
		"base/kustomization.yaml": "resources:\n- app.yaml\n- list.yaml\n",
		"base/app.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: {name: «web», labels: {app: web}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web, tier: front}
    spec:
      serviceAccountName: «runner»
      containers:
      - name: web
        envFrom: [{configMapRef: {name: «settings»}}, {secretRef: {name: «made»}}]
        env:
        - name: LEVEL
          valueFrom: {configMapKeyRef: {name: «settings», key: «level»}}
        - name: MADE
          valueFrom: {secretKeyRef: {name: «made», key: any}}
        volumeMounts: [{name: «files», mountPath: /etc/app}]
      volumes:
      - name: «files»
        configMap: {name: "«settings»", items: [{key: «level», path: level}]}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  selector: {tier: front}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec:
  selector:
    matchExpressions: [{key: app, operator: In, values: [web, api]}, {key: canary, operator: DoesNotExist}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {kind: Deployment, name: «web»}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: web}
roleRef: {kind: ClusterRole, name: view}
subjects:
- {kind: ServiceAccount, name: «runner», namespace: prod}
- {kind: User, name: runner}
`,
		"base/list.yaml": `apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: ServiceAccount
  metadata: {name: «runner»}
- {apiVersion: example.com/v1, kind: Service, metadata: {name: web}}
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: «settings»
  data: {«level»: info}
- {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "system:reader"}}
`,
		"prod/kustomization.yaml": `resources: [../base]
configMapGenerator:
- {name: «settings», behavior: merge}
secretGenerator:
- name: «made»
patches:
- path: more.yaml
  target: {kind: Deployment, name: «web»}
`,
		"prod/more.yaml": "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: «web»}\nspec: {replicas: 3}\n",
		"apart.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: apart}}\n---\n" +
			"{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {from: settings}}\n---\n" +
			"{apiVersion: example.com/v1, kind: Widget, metadata: {name: b}}\n",
	}}
}

func TestAKubernetesRenameChangesTheNameAndItsReferencesAlone(t *testing.T) {
	cluster().checkRenames(t, "configmap/settings", "configmap/settings/data/level", "secret/made", "serviceaccount/runner",
		"deployment/web", "deployment/web/spec/template/spec/volumes/files")
}

func TestManifestsSurviveRandomChangeSets(t *testing.T) { cluster().shake(t) }

func TestASelectorIsAReferenceToWhatItMatches(t *testing.T) {
	const labels = "deployment/web/spec/template/metadata/labels"
	m := cluster().open(t)
	has(t, m.Text("impact", `{"at":"deployment/web"}`), `"service/web"`, `"poddisruptionbudget/web"`)
	for operation, want := range map[string]string{
		`{"op":"update","at":"` + labels + `/tier","value":"back"}`:  "service/web/spec/selector",
		`{"op":"update","at":"` + labels + `/canary","value":"yes"}`: "poddisruptionbudget/web/spec/selector",
	} {
		if faults := m.Stage(operation).Faults; len(faults) != 1 || faults[0].Address != want {
			t.Errorf("%s gives %+v", operation, faults)
		}
	}
	cluster().checkRefusals(t, map[string]string{
		`{"op":"remove","at":"deployment/web"}`:     "service/web/spec/selector",
		`{"op":"remove","at":"configmap/settings"}`: "envFrom/0/configMapRef/name",
	})
}

func TestDocumentsOfOtherKindsAreKnownByTheirFileAndPosition(t *testing.T) {
	m := cluster().open(t)
	has(t, m.Text("read", `{"at":"other/apart.yaml#2/metadata/name"}`), `"b"`)
	delta := m.Stage(`{"op":"remove","at":"other/apart.yaml"}`).Delta
	has(t, fmt.Sprint(delta), "[> other/apart.yaml#2 → apart.yaml - other/apart.yaml]")
	has(t, m.Text("read", `{"at":"clusterrole/default:system:reader"}`), `"system:reader"`)
	has(t, m.Stage(`{"op":"rename","at":"configmap/settings","to":"x"}`).Faults[0].Message, "other/apart.yaml/spec/from")
}

func TestANewManifestIsListedInItsKustomization(t *testing.T) {
	staged := cluster().open(t).Stage(`{"op":"create","at":"secret/key","file":"base/key.yaml"}`)
	has(t, staged.Diff, "+- ./key.yaml\n", "+apiVersion: v1\n+kind: Secret\n")
}
