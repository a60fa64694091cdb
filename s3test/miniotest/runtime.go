package miniotest

import (
	"context"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"testing"
	"time"

	dockercontainer "github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/network"
	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/modules/minio"
)

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// process is MinIO as a child process.
type process struct {
	binary, address, dir string
	cmd                  *exec.Cmd
}

func newProcess(t testing.TB, binary, address string) *process {
	p := &process{binary: binary, address: address, dir: t.TempDir()}
	t.Cleanup(func() {
		if err := p.kill(); err != nil {
			t.Errorf("miniotest: %v", err)
		}
	})
	return p
}

func (p *process) start() error {
	cmd := exec.Command(p.binary, "server", "--quiet", "--address", p.address, "--certs-dir", p.dir+"/certs", p.dir+"/data")
	cmd.Env = append(os.Environ(), "MINIO_ROOT_USER="+AccessKey, "MINIO_ROOT_PASSWORD="+SecretKey, "MINIO_UPDATE=off", "MINIO_BROWSER=off")
	if err := cmd.Start(); err != nil {
		return err
	}
	p.cmd = cmd
	return nil
}

func (p *process) kill() error {
	if p.cmd == nil {
		return nil
	}
	err := p.cmd.Process.Kill()
	_ = p.cmd.Wait() // reports the kill
	p.cmd = nil
	return err
}

// container is MinIO under Docker.
type container struct {
	t              testing.TB
	image, address string
	running        *minio.MinioContainer
}

func newContainer(t testing.TB, image, address string) *container {
	return &container{t: t, image: image, address: address}
}

func (c *container) start() (err error) {
	ctx := context.Background()
	if c.running != nil {
		return c.running.Start(ctx)
	}
	// Docker would choose a new port at each start, and on every interface.
	host, port, _ := net.SplitHostPort(c.address)
	c.running, err = minio.Run(ctx, c.image,
		minio.WithUsername(AccessKey), minio.WithPassword(SecretKey),
		testcontainers.WithEnv(map[string]string{"MINIO_UPDATE": "off", "MINIO_BROWSER": "off"}),
		testcontainers.WithHostConfigModifier(func(config *dockercontainer.HostConfig) {
			config.PortBindings = network.PortMap{network.MustParsePort("9000/tcp"): {{HostIP: netip.MustParseAddr(host), HostPort: port}}}
		}))
	testcontainers.CleanupContainer(c.t, c.running)
	return err
}

func (c *container) kill() error { return c.running.Stop(context.Background(), new(time.Duration)) }
