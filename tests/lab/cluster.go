package lab

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
)

// ClusterTools are what Cluster needs.
var ClusterTools = []string{"etcd", "kube-apiserver"}

// Cluster is a Kubernetes API server with no nodes, which is all that Helm needs.
type Cluster struct {
	Kubeconfig string
	// URL, Token and CAFile are for a client that takes no kubeconfig.
	URL, Token, CAFile string

	client *http.Client
}

// Secret is a Kubernetes Secret.
type Secret struct {
	Type string            `json:"type"`
	Data map[string][]byte `json:"data"`
}

// RSAKey returns a new private key in PEM form.
func RSAKey() []byte {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	return pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
}

func (l *Lab) startCluster() (*Cluster, error) {
	sh, err := l.Shell()
	if err != nil {
		return nil, err
	}
	etcd, peer, api := FreeAddress(), "http://"+FreeAddress(), FreeAddress()
	c := &Cluster{
		Kubeconfig: filepath.Join(sh.Dir, "kubeconfig"), URL: "https://" + api, Token: rand.Text(),
		CAFile: filepath.Join(sh.Dir, "certs", "apiserver.crt"),
		// The server makes up its own certificate.
		client: &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}},
	}
	kubeconfig := fmt.Sprintf(`{"apiVersion": "v1", "kind": "Config", "current-context": "lab",
"clusters": [{"name": "lab", "cluster": {"server": %q, "insecure-skip-tls-verify": true}}],
"users": [{"name": "lab", "user": {"token": %q}}],
"contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "lab"}}]}`, c.URL, c.Token)
	if err := errors.Join(
		os.WriteFile(c.Kubeconfig, []byte(kubeconfig), 0o600),
		os.WriteFile(filepath.Join(sh.Dir, "tokens"), []byte(c.Token+",admin,admin,system:masters\n"), 0o600),
		os.WriteFile(filepath.Join(sh.Dir, "accounts.key"), RSAKey(), 0o600),
		sh.Start(Listening(etcd), "etcd", "--data-dir=etcd",
			"--listen-client-urls=http://"+etcd, "--advertise-client-urls=http://"+etcd,
			"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer),
	); err != nil {
		return nil, err
	}
	host, port, _ := net.SplitHostPort(api)
	ready := func() bool {
		_, err := c.get("/api/v1/namespaces/default")
		return err == nil
	}
	return c, sh.Start(ready, "kube-apiserver", "--etcd-servers=http://"+etcd, "--cert-dir=certs",
		"--bind-address="+host, "--advertise-address="+host, "--secure-port="+port, "--endpoint-reconciler-type=none",
		"--service-cluster-ip-range=10.0.0.0/24", "--token-auth-file=tokens", "--service-account-issuer=https://lab.invalid",
		"--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key")
}

func (c *Cluster) get(path string) ([]byte, error) {
	req, err := http.NewRequest(http.MethodGet, c.URL+path, nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+c.Token)
	reply, err := c.client.Do(req)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("GET %s: %s", path, reply.Status)
	}
	return io.ReadAll(reply.Body)
}

// Secret reads a Secret from the API server.
func (c *Cluster) Secret(namespace, name string) (s Secret, err error) {
	body, err := c.get("/api/v1/namespaces/" + namespace + "/secrets/" + name)
	if err != nil {
		return s, err
	}
	err = json.Unmarshal(body, &s)
	return s, err
}
