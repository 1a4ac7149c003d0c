package sopskeys

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"regexp"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	awskms "github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	"github.com/getsops/sops/v3/kms"

	"tfsecrets/internal/fault"
)

var errNoProfile = errors.New("no such AWS profile")

// awsIdentity is what decides which client a key needs.
type awsIdentity struct {
	profile, role, region string
	// missingProfile is one that the file names, and that does not exist here.
	missingProfile string
}

func (id awsIdentity) String() string {
	name := "the default AWS credentials"
	if profile := cmp.Or(id.profile, os.Getenv("AWS_PROFILE")); profile != "" {
		name = "profile " + fault.Name(profile)
	}
	if id.role != "" {
		name += " as role " + fault.Name(id.role)
	}
	if name += " in " + id.region; id.missingProfile != "" {
		name += " (the file's profile " + fault.Name(id.missingProfile) + " does not exist here)"
	}
	return name
}

func (r *Ring) aws(ctx context.Context, key *kms.MasterKey) ([]byte, error) {
	name, arnErr := arn.Parse(key.Arn)
	blob, blobErr := base64.StdEncoding.DecodeString(key.EncryptedKey)
	if arnErr != nil || blobErr != nil {
		return nil, errDamaged
	}
	id := awsIdentity{profile: cmp.Or(r.AWSProfile, key.AwsProfile), role: cmp.Or(r.AWSRole, key.Role), region: name.Region}
	connect := func() (*awskms.Client, error) {
		return once(ctx, r, fmt.Sprintf("aws %#v", id), func() (*awskms.Client, error) { return id.connect(ctx) })
	}
	client, err := connect()
	// A file often names its author's profile, which CI does not have.
	if errors.Is(err, errNoProfile) && r.AWSProfile == "" && key.AwsProfile != "" {
		id.profile, id.missingProfile = "", key.AwsProfile
		client, err = connect()
	}
	if err != nil {
		return nil, err
	}
	reply, err := client.Decrypt(ctx, &awskms.DecryptInput{
		KeyId: &key.Arn, CiphertextBlob: blob, EncryptionContext: aws.ToStringMap(key.EncryptionContext),
	})
	if err != nil {
		return nil, id.explain(err, "KMS", "allow this identity kms:Decrypt on the key, or choose another with aws_profile or aws_role")
	}
	return reply.Plaintext, nil
}

// connect fetches credentials at once, so that a failure is told apart from a refusal by KMS.
func (id awsIdentity) connect(ctx context.Context) (*awskms.Client, error) {
	cfg, err := config.LoadDefaultConfig(ctx,
		config.WithRegion(id.region), config.WithSharedConfigProfile(id.profile), config.WithLogger(logging.Nop{}))
	const checkConfig = "check ~/.aws/config, or choose a profile with aws_profile"
	if _, missing := errors.AsType[config.SharedConfigProfileNotExistError](err); missing {
		return nil, fault.New("tried %s: the profile does not exist", id).Hint(checkConfig).Kind(errNoProfile)
	}
	if err != nil {
		return nil, fault.New("tried %s: the AWS configuration is malformed", id).Hint(checkConfig)
	}
	if _, err := cfg.Credentials.Retrieve(ctx); err != nil {
		return nil, fault.New("tried %s: no credentials in the environment, the shared files or an instance role", id).
			Hint("log in (`aws sso login`), set AWS_ACCESS_KEY_ID, or choose a profile with aws_profile")
	}
	if id.role != "" {
		host, _ := os.Hostname() // without one, the name is only shorter
		cfg.Credentials = aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(cfg), id.role,
			func(o *stscreds.AssumeRoleOptions) { o.RoleSessionName = roleSessionName(host) }))
		if _, err := cfg.Credentials.Retrieve(ctx); err != nil {
			return nil, id.explain(err, "STS", "allow this identity sts:AssumeRole in the role's trust policy")
		}
	}
	return awskms.NewFromConfig(cfg), nil
}

// roleSessionName is the name that sops gives, which a trust policy may insist on. It has no hyphens.
func roleSessionName(host string) string {
	name := "sops@" + regexp.MustCompile(`[^\w=,.@]`).ReplaceAllString(host, "")
	return name[:min(len(name), 64)]
}

func (id awsIdentity) explain(err error, service, next string) error {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		// The code is one of a fixed set of words; the message is free text.
		return fault.New("tried %s: %s answered %.40s", id, service, refusal.ErrorCode()).Hint("%s", next)
	}
	return plainly(err, id.String(), next)
}
