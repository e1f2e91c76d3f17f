// Package buckettest gives tests buckets on real servers on loopback: MinIO for S3, and Azurite for Azure.
package buckettest

import (
	"encoding/base64"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/stretchr/testify/require"
	"gocloud.dev/blob"
	_ "gocloud.dev/blob/azureblob" // azblob://
	_ "gocloud.dev/blob/s3blob"    // s3://

	"vidimus/internal/testenv"
)

// The credentials of both servers.
const (
	Account = "vidimus"
	Secret  = "secret-of-the-tests"
)

// The libraries take credentials only from the environment, which commands that a test starts inherit. With these
// set, neither reads the user's own settings or looks for a metadata service.
func init() {
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": Account, "AWS_SECRET_ACCESS_KEY": Secret, "AWS_SESSION_TOKEN": "", "AWS_PROFILE": "",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_EC2_METADATA_DISABLED": "true",
		"AZURE_STORAGE_ACCOUNT": Account, "AZURE_STORAGE_KEY": azureKey, "AZURE_STORAGE_SAS_TOKEN": "",
	} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
}

var (
	azureKey = base64.StdEncoding.EncodeToString([]byte(Secret))
	buckets  atomic.Int64

	sharedMinIO, sharedAzurite testenv.Shared
)

// Bucket is a new, empty bucket.
type Bucket struct {
	URL, Name string
	Addr      string // of its server
	// One of these is set, for looking into it.
	S3    *s3.Client
	Azure *container.Client
	dir   string
}

// Folder is a bucket of the file scheme.
func Folder(t testing.TB) *Bucket {
	dir := t.TempDir()
	return &Bucket{URL: "file://" + dir, dir: dir}
}

// S3 is a bucket on a server that all tests of this process share.
func S3(t testing.TB) *Bucket { return newS3(t, sharedMinIO.Addr(t, minio), false) }

// VersionedS3 is S3 with versions, and with object locks allowed.
func VersionedS3(t testing.TB) *Bucket { return newS3(t, sharedMinIO.Addr(t, minio), true) }

// OwnS3 is a bucket on a server that the test may kill and pause.
func OwnS3(t testing.TB) (*Bucket, *testenv.Process) {
	addr := "127.0.0.1:" + testenv.FreePort(t)
	ready, command := minio(t, addr)
	server := testenv.Serve(t, ready, command...)
	return newS3(t, addr, false), server
}

func minio(t testing.TB, addr string) (ready func() error, command []string) {
	ready = func() error {
		response, err := http.Get("http://" + addr + "/minio/health/cluster")
		if err == nil && response.Body.Close() == nil && response.StatusCode != http.StatusOK {
			return fmt.Errorf("answered %s", response.Status)
		}
		return err
	}
	return ready, []string{
		"env", "MINIO_ROOT_USER=" + Account, "MINIO_ROOT_PASSWORD=" + Secret, "MINIO_UPDATE=off", "MINIO_BROWSER=off",
		testenv.Program(t, "minio"), "server", "--quiet", "--address", addr, "--certs-dir", "certs", "data",
	}
}

func newS3(t testing.TB, addr string, versioned bool) *Bucket {
	b := &Bucket{Name: fmt.Sprint("test", buckets.Add(1)), Addr: addr}
	b.URL = "s3://" + b.Name + "?region=us-east-1&use_path_style=true&endpoint=http://" + addr
	require.True(t, b.open(t).As(&b.S3))
	_, err := b.S3.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &b.Name, ObjectLockEnabledForBucket: &versioned})
	require.NoError(t, err)
	return b
}

// Azure is a container on a server that all tests of this process share.
func Azure(t testing.TB) *Bucket {
	b := &Bucket{Name: fmt.Sprint("test", buckets.Add(1)), Addr: sharedAzurite.Addr(t, azurite)}
	b.URL = "azblob://" + b.Name + "?protocol=http&localemu=true&domain=" + b.Addr
	require.True(t, b.open(t).As(&b.Azure))
	_, err := b.Azure.Create(t.Context(), nil)
	require.NoError(t, err)
	return b
}

func azurite(t testing.TB, addr string) (ready func() error, command []string) {
	host, port, _ := net.SplitHostPort(addr)
	ready = func() error {
		conn, err := net.Dial("tcp", addr)
		if err != nil {
			return err
		}
		return conn.Close()
	}
	return ready, []string{
		"env", "AZURITE_ACCOUNTS=" + Account + ":" + azureKey, testenv.Program(t, "azurite-blob"),
		"--blobHost", host, "--blobPort", port, "--inMemoryPersistence", "--disableTelemetry", "--skipApiVersionCheck", "--silent",
	}
}

func (b *Bucket) open(t testing.TB) *blob.Bucket {
	opened, err := blob.OpenBucket(t.Context(), b.URL)
	require.NoError(t, err)
	return opened
}

// Names lists all that the bucket holds, once for each version and each unfinished upload.
func (b *Bucket) Names(t testing.TB) (names []string) {
	switch {
	case b.S3 != nil:
		for pages := s3.NewListObjectVersionsPaginator(b.S3, &s3.ListObjectVersionsInput{Bucket: &b.Name}); pages.HasMorePages(); {
			page, err := pages.NextPage(t.Context())
			require.NoError(t, err)
			for _, version := range page.Versions {
				names = append(names, *version.Key)
			}
			for _, marker := range page.DeleteMarkers {
				names = append(names, *marker.Key)
			}
		}
		unfinished, err := b.S3.ListMultipartUploads(t.Context(), &s3.ListMultipartUploadsInput{Bucket: &b.Name})
		require.NoError(t, err)
		for _, upload := range unfinished.Uploads {
			// Without a prefix, MinIO lists the uploads of every bucket.
			own, err := b.S3.ListMultipartUploads(t.Context(), &s3.ListMultipartUploadsInput{Bucket: &b.Name, Prefix: upload.Key})
			require.NoError(t, err)
			if slices.ContainsFunc(own.Uploads, func(u types.MultipartUpload) bool { return *u.UploadId == *upload.UploadId }) {
				names = append(names, *upload.Key)
			}
		}
	case b.Azure != nil:
		options := &container.ListBlobsFlatOptions{Include: container.ListBlobsInclude{UncommittedBlobs: true}}
		page, err := b.Azure.NewListBlobsFlatPager(options).NextPage(t.Context())
		require.NoError(t, err)
		for _, item := range page.Segment.BlobItems {
			names = append(names, *item.Name)
		}
	default:
		require.NoError(t, fs.WalkDir(os.DirFS(b.dir), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				names = append(names, name)
			}
			return err
		}))
	}
	return names
}

// PDFs returns the evidence id of each PDF among Names.
func (b *Bucket) PDFs(t testing.TB) (ids []string) {
	for _, name := range b.Names(t) {
		if filepath.Ext(name) == ".pdf" {
			id, _, _ := strings.Cut(filepath.Base(name), "-")
			ids = append(ids, id)
		}
	}
	return ids
}
