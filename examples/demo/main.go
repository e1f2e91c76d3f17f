// Command demo starts a Vidimus of its own, requests one document through the API, saves and checks the PDF, and stops.
package main

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"vidimus/client"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 4 {
		log.Fatal("usage: demo VIDIMUS DOCUMENT.json FOLDER")
	}
	if err := run(os.Args[1], os.Args[2], os.Args[3]); err != nil {
		log.Fatal("demo: ", err)
	}
}

func run(vidimus, document, folder string) error {
	data, err := os.MkdirTemp("", "vidimus-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(data)

	config, err := addClient(vidimus, data)
	if err != nil {
		return err
	}
	var stop func()
	if config.URL, stop, err = serve(vidimus, data); err != nil {
		return err
	}
	defer stop()
	fmt.Println("Vidimus is serving at", config.URL)

	pdf, err := request(config, document)
	if err != nil {
		return err
	}
	root, err := os.ReadFile(filepath.Join(data, "ca.pem"))
	if err != nil {
		return err
	}
	pdfPath, rootPath := filepath.Join(folder, "demo.pdf"), filepath.Join(folder, "ca.pem")
	if err := errors.Join(os.MkdirAll(folder, 0o755), os.WriteFile(pdfPath, pdf, 0o644), os.WriteFile(rootPath, root, 0o644)); err != nil {
		return err
	}

	verify := exec.Command(vidimus, "verify", "--trust", rootPath, pdfPath)
	fmt.Printf("Wrote %s. Checking it:\n\n$ %s\n", pdfPath, verify)
	verify.Stdout, verify.Stderr = os.Stdout, os.Stderr
	return verify.Run()
}

// request is the part that an application would do.
func request(config client.Config, path string) ([]byte, error) {
	document, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	c, err := client.New(config)
	if err != nil {
		return nil, err
	}
	answer, err := c.Issue(context.Background(), client.JSON(document))
	if err != nil {
		return nil, err
	}
	result := answer.Results[0]
	fmt.Printf("Issued %s from %s: %d pages, %d bytes, charged %d\n", result.ID, path, result.Pages, result.Size, answer.Charged)
	return c.PDF(context.Background(), result.ID)
}

// alone keeps the user's VIDIMUS_* settings, which may name a real database, away from the demo.
func alone(vidimus string, args ...string) *exec.Cmd {
	command := exec.Command(vidimus, args...)
	command.Env = []string{}
	return command
}

func addClient(vidimus, data string) (client.Config, error) {
	add := alone(vidimus, "client", "add", "demo", "--display-name", "Example Sign", "--data", data, "--json")
	add.Stderr = os.Stderr
	output, err := add.Output()
	if err != nil {
		return client.Config{}, err
	}
	var added struct {
		ID     string `json:"client_id"`
		Secret string `json:"client_secret"`
	}
	err = json.Unmarshal(output, &added)
	return client.Config{ClientID: added.ID, ClientSecret: added.Secret}, err
}

// serve starts the service on a free port, which it learns from the log.
func serve(vidimus, data string) (url string, stop func(), err error) {
	service := alone(vidimus, "serve", "--data", data, "--listen", "127.0.0.1:0", "--log-format", "json")
	logs, err := service.StderrPipe()
	if err == nil {
		err = service.Start()
	}
	if err != nil {
		return "", nil, err
	}
	stop = func() {
		_ = service.Process.Signal(os.Interrupt) // fails only if it has stopped already
		_ = service.Wait()
	}
	for decoder := jsontext.NewDecoder(logs); ; {
		var line struct {
			URL string `json:"url"`
		}
		if err := json.UnmarshalDecode(decoder, &line); err != nil {
			stop()
			return "", nil, fmt.Errorf("the service did not start: %s", decoder.UnreadBuffer())
		}
		if line.URL != "" {
			return line.URL, stop, nil
		}
	}
}
