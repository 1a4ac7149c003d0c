package sopskeys

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"os"
	"strings"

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

// awsIdentity is what decides which client a key needs.
type awsIdentity struct{ profile, role, region string }

func (id awsIdentity) String() string {
	name := "the default AWS credentials"
	if profile := cmp.Or(id.profile, os.Getenv("AWS_PROFILE")); profile != "" {
		name = "profile " + fault.Name(profile)
	}
	if id.role != "" {
		name += " as role " + fault.Name(id.role)
	}
	return name + " in " + id.region
}

func (r *Ring) aws(ctx context.Context, key *kms.MasterKey) ([]byte, error) {
	name, arnErr := arn.Parse(key.Arn)
	blob, blobErr := base64.StdEncoding.DecodeString(key.EncryptedKey)
	if arnErr != nil || blobErr != nil {
		return nil, errDamaged
	}
	id := awsIdentity{cmp.Or(r.AWSProfile, key.AwsProfile), cmp.Or(r.AWSRole, key.Role), name.Region}
	client, err := once(ctx, r, strings.Join([]string{"aws", id.profile, id.role, id.region}, "\x00"), func() (*awskms.Client, error) {
		return id.connect(ctx)
	})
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
	if err != nil {
		return nil, fault.New("tried %s: the profile is missing or the AWS configuration is malformed", id).
			Hint("check ~/.aws/config, or choose a profile with aws_profile")
	}
	if _, err := cfg.Credentials.Retrieve(ctx); err != nil {
		return nil, fault.New("tried %s: no credentials in the environment, the shared files or an instance role", id).
			Hint("log in (`aws sso login`), set AWS_ACCESS_KEY_ID, or choose a profile with aws_profile")
	}
	if id.role != "" {
		cfg.Credentials = aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(cfg), id.role,
			func(o *stscreds.AssumeRoleOptions) { o.RoleSessionName = roleSessionName() }))
		if _, err := cfg.Credentials.Retrieve(ctx); err != nil {
			return nil, id.explain(err, "STS", "allow this identity sts:AssumeRole in the role's trust policy")
		}
	}
	return awskms.NewFromConfig(cfg), nil
}

// roleSessionName has sops's form, which trust policies may insist on.
func roleSessionName() string {
	host, _ := os.Hostname()
	name := "sops@" + strings.Map(func(c rune) rune {
		if c > 'z' || c < '-' || strings.ContainsRune("/:;<>?[\\]^`", c) {
			return -1
		}
		return c
	}, host)
	return name[:min(len(name), 64)]
}

func (id awsIdentity) explain(err error, service, next string) error {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		// The code is one of a fixed set of words; the message is free text.
		return fault.New("tried %s: %s answered %.40s", id, service, refusal.ErrorCode()).Hint("%s", next)
	}
	return plainly(err, id.String(), next)
}
