package sopskeys

import (
	"bytes"
	"strings"
	"testing"

	"github.com/getsops/sops/v3"
	sopsage "github.com/getsops/sops/v3/age"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tfsecrets/tests/sopsfile"
)

// FuzzDataKey holds the search through key groups to sops's own. Each byte of
// groups, and held, is a set of age keys with one bit for each.
func FuzzDataKey(f *testing.F) {
	keys := []sopsfile.Key{sopsfile.NewKey(), sopsfile.NewKey(), sopsfile.NewKey(), sopsfile.NewKey()}
	f.Add([]byte{0b0011}, byte(0), byte(0b0010))
	f.Add([]byte{0b0001, 0b0010, 0b1100}, byte(2), byte(0b1001))
	f.Add([]byte{0b0001, 0b0010, 0b1100}, byte(0), byte(0b0011))
	f.Fuzz(func(t *testing.T, groups []byte, threshold, held byte) {
		tree := sops.Tree{Metadata: sops.Metadata{ShamirThreshold: int(threshold)}}
		var private []string
		for _, members := range groups[:min(len(groups), 5)] {
			var group sops.KeyGroup
			for i, key := range keys {
				if members>>i&1 == 1 {
					group = append(group, &sopsage.MasterKey{Recipient: key.Public})
				}
				if held>>i&1 == 1 {
					private = append(private, key.Private)
				}
			}
			tree.Metadata.KeyGroups = append(tree.Metadata.KeyGroups, group)
		}
		if len(tree.Metadata.UpdateMasterKeys(bytes.Repeat([]byte{7}, 32))) > 0 {
			return // sops cannot write such a file
		}
		tree.Metadata.DataKey = nil
		t.Setenv("HOME", t.TempDir())
		t.Setenv(sopsage.SopsAgeKeyEnv, strings.Join(private, "\n"))

		want, wantErr := tree.Metadata.GetDataKey()
		got, err := (&Ring{}).DataKey(t.Context(), tree.Metadata)
		require.Equal(t, wantErr == nil, err == nil)
		require.Equal(t, want, got)
	})
}

func TestRoleSessionNameIsThatOfSops(t *testing.T) {
	assert.Equal(t, "sops@runner7.ci_pool", roleSessionName("runner-7.ci_pool"))
}
