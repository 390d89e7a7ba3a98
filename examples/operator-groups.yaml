# Two teams, each with an OperatorGroup called "operators". `davit render -f` prints the names of their six roles.
apiVersion: v1
kind: Namespace
metadata:
  name: payments
  labels: {division: finance}
---
apiVersion: v1
kind: Namespace
metadata:
  name: ledger
  labels: {division: finance}
---
# Operators installed in payments serve that namespace alone.
apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata:
  name: operators
  namespace: payments
spec:
  targetNamespaces: [payments]
---
# Those in ledger serve every namespace of the division, present and future.
apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata:
  name: operators
  namespace: ledger
spec:
  selector:
    matchLabels: {division: finance}
---
# Alice administers whatever APIs the operators in payments provide, for as long as they provide them.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: operator-admins
  namespace: payments
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: olm.og.operators.admin-4qaRDnYRqCASA4vq5A2coBJ6lNdAiX99sfeOw0
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: User, name: alice}
