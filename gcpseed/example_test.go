package gcpseed_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"

	pb "cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"
	"google.golang.org/api/option"

	"tfsecrets/gcpseed"
	"tfsecrets/tests/localgcp"
)

// standIn connects to a local stand-in. With no option, New uses Google's default credentials.
func standIn(cloud *localgcp.Cloud) option.ClientOption {
	return option.WithHTTPClient(&http.Client{Transport: transport{cloud: cloud, token: localgcp.Owner}})
}

func Example() {
	ctx := context.Background()
	client, err := gcpseed.New(ctx, "demo-project", standIn(localgcp.New()))
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()

	// A nil entry creates a missing secret with automatic replication.
	fmt.Println(client.Seed(ctx, map[string]*pb.Secret{"api-key": nil, "db-password": nil}, gcpseed.SeedOptions{}))
	fmt.Println(client.Push(ctx, map[string][]byte{"api-key": []byte("a real value")}, gcpseed.PushOptions{}))
	fmt.Println(client.Status(ctx, nil))
	// Output:
	// map[api-key:seeded db-password:seeded] <nil>
	// map[api-key:added] <nil>
	// map[api-key:{set 2} db-password:{placeholder 1}] <nil>
}

func ExampleError() {
	ctx, cloud := context.Background(), localgcp.New()
	cloud.DisableAPI()
	client, err := gcpseed.New(ctx, "demo-project", standIn(cloud))
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	client.EnableWait = 0

	_, err = client.Status(ctx, []string{"api-key"})
	fmt.Println(errors.Is(err, gcpseed.ErrAPIDisabled))
	if e, ok := errors.AsType[*gcpseed.Error](err); ok {
		fmt.Println(e.Next)
	}
	// Output:
	// true
	// run `gcloud services enable secretmanager.googleapis.com --project demo-project`; it can take some minutes to work
}
