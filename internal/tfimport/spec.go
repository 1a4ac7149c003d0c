package tfimport

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	pb "cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"
	"google.golang.org/protobuf/encoding/protojson"

	"tfsecrets/internal/fault"
	"tfsecrets/internal/replication"
	"tfsecrets/internal/tftext"
)

// specAttributes are those that a secret is created with.
var specAttributes = []string{"replication", "topics", "rotation", "expire_time", "ttl", "version_destroy_ttl"}

// specOf describes the secret as its HCL does.
func specOf(c change) (*pb.Secret, error) {
	// The provider's attributes have the API's field names.
	fields := attributes{"labels": c.after["effective_labels"], "rotation": c.after.block("rotation").given()}
	for _, name := range []string{"annotations", "topics", "expire_time", "ttl", "version_destroy_ttl"} {
		fields[name] = c.after[name]
	}
	if !blank(fields["ttl"]) {
		delete(fields, "expire_time") // the API computed it from the ttl, and takes only one of them
	}
	spec := &pb.Secret{}
	text, err := json.Marshal(fields.given())
	if err != nil || protojson.Unmarshal(text, spec) != nil {
		return nil, fault.New("its labels, annotations, times or durations are not ones that the API takes").
			Hint("check them against the provider's documentation")
	}
	spec.Replication = replicationOf(c.after)
	return spec, nil
}

func replicationOf(secret attributes) *pb.Replication {
	key := func(holder attributes) string {
		return holder.block("customer_managed_encryption").text("kms_key_name")
	}
	block := secret.block("replication")
	var replicas []replication.Replica
	for _, replica := range block.block("user_managed").blocks("replicas") {
		replicas = append(replicas, replication.Replica{Location: replica.text("location"), Key: key(replica)})
	}
	return replication.New(replicas, key(block.block("auto")))
}

// samePlaces minds the order, as the provider does.
func samePlaces(a, b *pb.Replication) bool {
	return slices.EqualFunc(a.GetUserManaged().GetReplicas(), b.GetUserManaged().GetReplicas(),
		func(x, y *pb.Replication_UserManaged_Replica) bool { return x.GetLocation() == y.GetLocation() })
}

func replicationHCL(r *pb.Replication) string {
	encryption := func(key *pb.CustomerManagedEncryption, indent string) string {
		if key == nil {
			return ""
		}
		return fmt.Sprintf("%[1]scustomer_managed_encryption {\n%[1]s  kms_key_name = %[2]q\n%[1]s}\n", indent, key.GetKmsKeyName())
	}
	var b strings.Builder
	b.WriteString("\n  replication {\n")
	switch key := r.GetAutomatic().GetCustomerManagedEncryption(); {
	case r.GetUserManaged() != nil:
		b.WriteString("    user_managed {\n")
		for _, replica := range r.GetUserManaged().GetReplicas() {
			fmt.Fprintf(&b, "      replicas {\n        location = %q\n%s      }\n", replica.GetLocation(), encryption(replica.GetCustomerManagedEncryption(), "        "))
		}
		b.WriteString("    }\n")
	case key != nil:
		b.WriteString("    auto {\n" + encryption(key, "      ") + "    }\n")
	default:
		b.WriteString("    auto {}\n")
	}
	return b.String() + "  }"
}

const wouldReplace = "the next apply would replace it and delete every version, because of "

func replicationError(actual *pb.Replication) error {
	return fault.New(wouldReplace+"replication").Hint("make the HCL match the secret:%s", replicationHCL(actual))
}

// replacementError names what forces the replacement, and the HCL that would not.
func (b *bootstrap) replacementError(c change) error {
	forcing := c.forcing()
	var fixes []string
	for _, name := range forcing {
		if name == "replication" {
			fixes = append(fixes, replicationHCL(replicationOf(c.before)))
		} else {
			fixes = append(fixes, "\n  "+name+" = "+tftext.JSON(c.before[name]))
		}
	}
	anotherSecret := slices.Contains(forcing, "secret_id") || slices.Contains(forcing, "project")
	if anotherSecret && c.imports() {
		return fault.New(wouldReplace+"an import block that names another secret").Hint("remove that block; it may be left over in %s", BlocksFile)
	}
	if anotherSecret {
		return fault.New(wouldReplace+"%s: this state holds %s at that address", strings.Join(forcing, " and "), c.before.text("id")).
			Hint("if that secret belongs to another environment, or you want to keep it, run %s. Otherwise make the HCL match it:%s",
				b.tf.stateRm(c.Address), strings.Join(fixes, ""))
	}
	if forcing == nil {
		return fault.New(wouldReplace + "a taint or replace_triggered_by").Hint("run `terraform untaint` on it, or remove the trigger")
	}
	return fault.New(wouldReplace+"%s", strings.Join(forcing, " and ")).Hint("make the HCL match the secret:%s", strings.Join(fixes, ""))
}
