apiVersion: apps/v1
kind: Deployment
metadata:
  name: vidimus-front
  labels: {app.kubernetes.io/component: front}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/component: front}
  template:
    metadata:
      labels: {app.kubernetes.io/component: front}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9090"}
    spec:
      containers:
        - name: vidimus
          args: [serve, --workers=0, "--listen=:8080", "--metrics-listen=:9090"]
          ports:
            - {name: http, containerPort: 8080}
            - {name: metrics, containerPort: 9090}
          # The first start after an upgrade may migrate the record.
          startupProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 2, failureThreshold: 900}
          livenessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 5, failureThreshold: 6}
          # Not /readyz, which fails while no worker is ready: downloads would stop with the workers.
          readinessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 5}
          lifecycle:
            # The front stops listening at SIGTERM, so the Service must have dropped it by then.
            preStop: {sleep: {seconds: 5}}
          volumeMounts:
            - {name: database, mountPath: /secrets/database, readOnly: true}
      volumes:
        - name: database
          secret: {secretName: vidimus-database, defaultMode: 0440}
---
apiVersion: v1
kind: Service
metadata:
  name: vidimus
spec:
  selector: {app.kubernetes.io/component: front}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: vidimus-front
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: front}
