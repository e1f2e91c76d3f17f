# What the pods of fronts and workers have in common.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  # A new pod must stay ready for this long before it replaces an old one.
  minReadySeconds: 10
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  template:
    spec:
      # A worker finishes its jobs within 60 s. A front waits 5 s, and then finishes its calls within 45 s.
      terminationGracePeriodSeconds: 70
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: vidimus
          image: vidimus
          envFrom:
            - configMapRef: {name: vidimus}
          # The CPU limit sets the cores, and so Go's soft memory limit: 256 MiB, and 256 MiB more for each core.
          # The largest documents pass that, so the hard limit is twice as much.
          resources:
            requests: {cpu: "2", memory: 1536Mi}
            limits: {cpu: "2", memory: 1536Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: redis, mountPath: /secrets/redis, readOnly: true}
      volumes:
        - name: redis
          secret: {secretName: vidimus-redis, defaultMode: 0440}
