package main

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
	"vidimus/service"
	"vidimus/worker"
)

// TestKubernetesManifestsAgreeWithTheProgram runs each Deployment's container as a process, with the manual's secrets.
func TestKubernetesManifestsAgreeWithTheProgram(t *testing.T) {
	t.Parallel()
	find, redis := buildManifests(t), testenv.Redis(t, testenv.LeastUser(t)...)
	secrets := makeSecrets(t)
	database := strings.Replace(testenv.Database(t), "?sslmode=disable", "", 1)
	servers := []string{"rediss://vidimus@redis.example:6379", "redis://vidimus@" + redis.Addr, "postgres://vidimus@db.example/vidimus", database}
	frontDeployment := find("Deployment", "vidimus-front")
	scaler := find("HorizontalPodAutoscaler", "vidimus-worker").Spec
	workerPod := startPod(t, find, find("Deployment", scaler.ScaleTargetRef.Name), secrets, servers)
	frontPod := startPod(t, find, frontDeployment, secrets, servers)

	dockerfile, err := os.ReadFile(filepath.Join(testenv.Root(t), "Dockerfile"))
	require.NoError(t, err)
	for pod, drain := range map[*pod]time.Duration{frontPod: service.StopTimeout, workerPod: worker.DrainTimeout} {
		for _, p := range []probeSpec{pod.Startup, pod.Liveness, pod.Readiness} {
			require.EventuallyWithT(t, func(t *assert.CollectT) {
				assert.NoError(t, probe(pod.urls[p.Get.Port]+p.Get.Path))
			}, time.Minute, 20*time.Millisecond)
		}
		assert.GreaterOrEqual(t, time.Duration(pod.spec.GraceSeconds-pod.Lifecycle.PreStop.Sleep.Seconds)*time.Second, drain+5*time.Second)
		assert.True(t, pod.spec.SecurityContext.RunAsNonRoot)
		assert.Contains(t, string(dockerfile), "USER "+strconv.Itoa(pod.spec.SecurityContext.RunAsUser)+":")
		assert.NoDirExists(t, filepath.Join(pod.process.Dir, "data"), "the root file system is read-only")
	}
	entry := frontPod.urls[find("Service", "vidimus").Spec.Ports[0].TargetPort]
	require.Eventually(t, func() bool { return probe(entry+"/readyz") == nil }, time.Minute, 20*time.Millisecond)
	settings, err := pgx.ParseConfig(frontPod.variables["VIDIMUS_DATABASE"])
	require.NoError(t, err)
	assert.Equal(t, "PASSWORD", settings.Password)

	metric := scrape(t, frontPod.urls[frontDeployment.Spec.Template.Metadata.Annotations["prometheus.io/port"]])
	backlog := scaler.Metrics[0].External
	assert.Zero(t, metric(backlog.Metric.Name))
	assert.Equal(t, metric("vidimus_worker_capacity")/2, parseNumber(t, backlog.Target.AverageValue))
	assert.Equal(t, frontPod.Resources, workerPod.Resources)
	assert.Equal(t, 2*metric("go_gc_gomemlimit_bytes"), parseNumber(t, strings.TrimSuffix(frontPod.Resources.Limits.Memory, "Mi"))*(1<<20))
	assert.Empty(t, redis.Denials())

	redis.Kill()
	require.Eventually(t, func() bool {
		return probe(workerPod.urls[workerPod.Readiness.Get.Port]+workerPod.Readiness.Get.Path) != nil
	}, time.Minute, 20*time.Millisecond)
	for pod, p := range map[*pod]probeSpec{frontPod: frontPod.Readiness, workerPod: workerPod.Liveness} {
		assert.NoError(t, probe(pod.urls[p.Get.Port]+p.Get.Path), "an outage of Redis stops no download and restarts no worker")
	}
}

// makeSecrets follows the manual's commands, and returns a folder with one in it for each secret.
func makeSecrets(t *testing.T) string {
	source, secrets := t.TempDir(), t.TempDir()
	mustRun(t, "keygen", "--data", filepath.Join(source, "data"))
	require.NoError(t, os.WriteFile(filepath.Join(source, "password"), []byte("PASSWORD\n"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(source, "pgpass"), []byte("*:*:*:*:PASSWORD\n"), 0o600))
	manual, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", "kubernetes.md"))
	require.NoError(t, err)
	for _, command := range regexp.MustCompile(`create secret generic (\S+) --from-file=(\S+)`).FindAllStringSubmatch(string(manual), -1) {
		require.NoError(t, os.Mkdir(filepath.Join(secrets, command[1]), 0o700))
		for file := range strings.SplitSeq(command[2], ",") {
			require.NoError(t, os.Symlink(filepath.Join(source, file), filepath.Join(secrets, command[1], filepath.Base(file))))
		}
	}
	return secrets
}

type pod struct {
	containerSpec
	spec      podSpec
	process   *testenv.Process
	variables map[string]string
	urls      map[string]string // of each port, by its name and by its number
}

// startPod changes only where the container finds its servers, its ports and its mounts.
func startPod(t *testing.T, find func(kind, name string) manifest, deployment manifest, secrets string, changes []string) *pod {
	spec := deployment.Spec.Template.Spec
	p := &pod{containerSpec: spec.Containers[0], spec: spec, variables: map[string]string{}, urls: map[string]string{}}
	for _, port := range p.Ports {
		address := "127.0.0.1:" + testenv.FreePort(t)
		changes = append(changes, "=:"+port.Number, "="+address)
		p.urls[port.Name], p.urls[port.Number] = "http://"+address, "http://"+address
	}
	for _, mount := range p.Mounts {
		for _, volume := range spec.Volumes {
			if volume.Name == mount.Name {
				changes = append(changes, mount.Path, filepath.Join(secrets, volume.Secret.Name))
			}
		}
	}
	local := strings.NewReplacer(changes...)

	var known []string
	for _, command := range newParser(t.Context(), &commands{}).Model.Children {
		for _, flag := range command.Flags {
			if command.Name == "serve" || command.Name == "worker" {
				known = append(known, flag.Envs...)
			}
		}
	}
	require.Empty(t, p.Env, "the settings are in the ConfigMap")
	command := []string{"env", "GOMEMLIMIT=", "GOMAXPROCS=" + p.Resources.Limits.CPU}
	for name, value := range find("ConfigMap", p.EnvFrom[0].ConfigMap.Name).Data {
		p.variables[name] = local.Replace(value)
		require.Contains(t, known, name)
		require.NotContains(t, p.variables[name], ".example", "the test has no server for it")
		command = append(command, name+"="+p.variables[name])
	}
	command = append(command, "vidimus")
	for _, arg := range p.Args {
		command = append(command, local.Replace(arg))
	}
	p.process = testenv.Serve(t, func() error { return probe(p.urls[p.Startup.Get.Port] + p.Startup.Get.Path) }, command...)
	return p
}

// scrape returns a function that gives a metric's value.
func scrape(t *testing.T, url string) func(name string) float64 {
	response, err := http.Get(url + "/metrics")
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return func(name string) float64 {
		line := regexp.MustCompile(`(?m)^` + name + ` (.*)$`).FindSubmatch(text)
		require.NotNil(t, line, "%s is not exported", name)
		return parseNumber(t, string(line[1]))
	}
}

func parseNumber(t *testing.T, text string) float64 {
	number, err := strconv.ParseFloat(text, 64)
	require.NoError(t, err)
	return number
}
