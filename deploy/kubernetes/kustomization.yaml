# Fronts and workers. Redis, PostgreSQL and the secrets are yours to provide: see docs/kubernetes.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: vidimus
resources: [front.yaml, worker.yaml]

labels:
  - pairs: {app.kubernetes.io/name: vidimus}
    includeSelectors: true

images:
  - {name: vidimus, newName: registry.example/vidimus, newTag: "1"}

# Any flag can be set here, as its variable. Passwords stay in the mounted secrets.
configMapGenerator:
  - name: vidimus
    literals:
      - VIDIMUS_REDIS=rediss://vidimus@redis.example:6379?password_file=/secrets/redis/password
      - VIDIMUS_DATABASE=postgres://vidimus@db.example/vidimus?passfile=/secrets/database/pgpass

patches:
  - {path: pod.yaml, target: {kind: Deployment}}
