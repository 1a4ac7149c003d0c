// Package replication builds the setting that says where a secret is stored.
package replication

import (
	"slices"
	"strings"

	pb "cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"

	"tfsecrets/internal/fault"
)

// Replica is one location, with the name of its Cloud KMS key or "".
type Replica struct{ Location, Key string }

// New returns replication to the replicas, or automatic replication under
// globalKey if there are none.
func New(replicas []Replica, globalKey string) *pb.Replication {
	if len(replicas) == 0 {
		automatic := &pb.Replication_Automatic{CustomerManagedEncryption: encryption(globalKey)}
		return &pb.Replication{Replication: &pb.Replication_Automatic_{Automatic: automatic}}
	}
	managed := &pb.Replication_UserManaged{}
	for _, r := range replicas {
		replica := &pb.Replication_UserManaged_Replica{Location: r.Location, CustomerManagedEncryption: encryption(r.Key)}
		managed.Replicas = append(managed.Replicas, replica)
	}
	return &pb.Replication{Replication: &pb.Replication_UserManaged_{UserManaged: managed}}
}

func encryption(key string) *pb.CustomerManagedEncryption {
	if key == "" {
		return nil
	}
	return &pb.CustomerManagedEncryption{KmsKeyName: key}
}

// Match gives each location the key that lives there, as the API demands.
func Match(locations, keys []string) (*pb.Replication, error) {
	automatic := len(locations) == 0
	if automatic {
		locations = []string{"global"}
	}
	replicas := make([]Replica, len(locations))
	for i, location := range locations {
		replicas[i].Location = location
		if len(keys) == 0 {
			continue
		}
		at := slices.IndexFunc(keys, func(key string) bool { return strings.Contains(key, "/locations/"+location+"/") })
		if at < 0 || len(keys) != len(locations) {
			return nil, fault.Usage("kms_key needs exactly one key in each of these locations: %s", fault.List(locations)).
				Hint("a key's name is projects/P/locations/LOCATION/keyRings/R/cryptoKeys/K; without replica its location is global")
		}
		replicas[i].Key = keys[at]
	}
	if automatic {
		return New(nil, replicas[0].Key), nil
	}
	return New(replicas, ""), nil
}

// Keys returns the names of the Cloud KMS keys that r uses.
func Keys(r *pb.Replication) []string {
	keys := []string{r.GetAutomatic().GetCustomerManagedEncryption().GetKmsKeyName()}
	for _, replica := range r.GetUserManaged().GetReplicas() {
		keys = append(keys, replica.GetCustomerManagedEncryption().GetKmsKeyName())
	}
	return slices.DeleteFunc(keys, func(key string) bool { return key == "" })
}
