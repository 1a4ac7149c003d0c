package decrypt_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"tfsecrets/decrypt"
)

func Example() {
	data, err := os.ReadFile("../examples/terraform/decrypt/secrets.yaml")
	if err != nil {
		log.Fatal(err)
	}
	keyring := decrypt.NewKeyring(decrypt.Identity{AgeKeyFile: "../examples/throwaway-age-key.txt"})
	doc, err := keyring.Open(context.Background(), decrypt.File{Data: data})
	if err != nil {
		log.Fatal(err)
	}
	cache, err := doc.Roots[0].Select("cache")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(cache.Flatten())
	// Output: map[accessKey:made-up-access-key insecure:true pin:0042 port:9000]
}

func ExampleError() {
	_, err := decrypt.Inspect(decrypt.File{Data: []byte("password: plain")})
	fmt.Println(errors.Is(err, decrypt.ErrNotEncrypted))
	if e, ok := errors.AsType[*decrypt.Error](err); ok {
		fmt.Println(e.Next)
	}
	// Output:
	// true
	// encrypt it with `sops encrypt --in-place FILE`, or name the encrypted copy
}
