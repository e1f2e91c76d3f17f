apiVersion: apps/v1
kind: Deployment
metadata:
  name: vidimus-worker
  labels: {app.kubernetes.io/component: worker}
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: worker}
  template:
    metadata:
      labels: {app.kubernetes.io/component: worker}
    spec:
      containers:
        - name: vidimus
          args: [worker, --data=/secrets/identity, "--health-listen=:8081"]
          ports:
            - {name: health, containerPort: 8081}
          startupProbe: {httpGet: {path: /healthz, port: health}, periodSeconds: 2, failureThreshold: 60}
          livenessProbe: {httpGet: {path: /healthz, port: health}, timeoutSeconds: 5, failureThreshold: 6}
          # Nothing is routed by this. It stops a rollout whose workers would get no jobs.
          readinessProbe: {httpGet: {path: /readyz, port: health}, periodSeconds: 2, timeoutSeconds: 5}
          volumeMounts:
            - {name: identity, mountPath: /secrets/identity, readOnly: true}
      volumes:
        - name: identity
          secret: {secretName: vidimus-identity, defaultMode: 0440}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: vidimus-worker
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: vidimus-worker}
  minReplicas: 2
  maxReplicas: 20
  metrics:
    - type: External
      external:
        metric: {name: vidimus_backlog_documents}
        # Half of what a worker of two cores holds at once.
        target: {type: AverageValue, averageValue: "64"}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: vidimus-worker
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: worker}
