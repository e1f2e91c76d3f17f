package main

import (
	"bytes"
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"vidimus/internal/testenv"
)

// manifest has the fields of Kubernetes objects, of every kind, that must agree with the program or with each other.
type manifest struct {
	Kind     string
	Metadata struct{ Name string }
	Data     map[string]string
	Spec     struct {
		Template struct {
			Metadata struct{ Annotations map[string]string }
			Spec     podSpec
		}
		Ports []struct {
			TargetPort string `yaml:"targetPort"`
		}
		ScaleTargetRef struct{ Name string } `yaml:"scaleTargetRef"`
		Metrics        []struct {
			External struct {
				Metric struct{ Name string }
				Target struct {
					AverageValue string `yaml:"averageValue"`
				}
			}
		}
	}
}

type podSpec struct {
	GraceSeconds    int `yaml:"terminationGracePeriodSeconds"`
	SecurityContext struct {
		RunAsNonRoot bool `yaml:"runAsNonRoot"`
		RunAsUser    int  `yaml:"runAsUser"`
	} `yaml:"securityContext"`
	Containers []containerSpec
	Volumes    []struct {
		Name   string
		Secret struct {
			Name string `yaml:"secretName"`
		}
	}
}

type containerSpec struct {
	Args    []string
	EnvFrom []struct {
		ConfigMap struct{ Name string } `yaml:"configMapRef"`
	} `yaml:"envFrom"`
	Env   []struct{ Name, Value string }
	Ports []struct {
		Name   string
		Number string `yaml:"containerPort"`
	}
	Startup   probeSpec `yaml:"startupProbe"`
	Liveness  probeSpec `yaml:"livenessProbe"`
	Readiness probeSpec `yaml:"readinessProbe"`
	Resources struct{ Limits struct{ CPU, Memory string } }
	Lifecycle struct {
		PreStop struct{ Sleep struct{ Seconds int } } `yaml:"preStop"`
	}
	Mounts []struct {
		Name string
		Path string `yaml:"mountPath"`
	} `yaml:"volumeMounts"`
}

type probeSpec struct {
	Get struct{ Path, Port string } `yaml:"httpGet"`
}

// buildManifests returns a function that finds an object in what kustomize makes of deploy/kubernetes.
func buildManifests(t *testing.T) (find func(kind, name string) manifest) {
	built, err := exec.Command(testenv.Program(t, "kustomize"), "build", filepath.Join(testenv.Root(t), "deploy", "kubernetes")).CombinedOutput()
	require.NoError(t, err, "%s", built)
	var all []manifest
	for decoder := yaml.NewDecoder(bytes.NewReader(built)); ; {
		var m manifest
		if err := decoder.Decode(&m); errors.Is(err, io.EOF) {
			break
		} else {
			require.NoError(t, err)
		}
		all = append(all, m)
	}
	return func(kind, name string) manifest {
		at := slices.IndexFunc(all, func(m manifest) bool { return m.Kind == kind && m.Metadata.Name == name })
		require.GreaterOrEqual(t, at, 0, "there is no %s %s", kind, name)
		return all[at]
	}
}
