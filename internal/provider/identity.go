package provider

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/review"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
)

const (
	identityKey     = "identity"
	identityVersion = 1
)

// identity is how tables know a resource, kept in private state for as long as the resource lives.
// The two plans of one apply may each make their own, so nothing that a plan shows may depend on ID.
type identity struct {
	Version      int                `json:"version"`
	ID           string             `json:"id"`
	Predecessors []string           `json:"predecessors,omitempty"`
	Inheritance  config.Inheritance `json:"inherited"`
	// isNew is set until the resource has a state.
	isNew bool
}

func newIdentity(args *config.Arguments) identity {
	return identity{ID: rand.Text(), Inheritance: args.Inheritance()}
}

// loadIdentity makes one from the state's arguments if an earlier release wrote that state.
func loadIdentity(ctx context.Context, from privateState, state *config.Arguments, diags *diag.Diagnostics) identity {
	encoded, more := from.GetKey(ctx, identityKey)
	diags.Append(more...)
	if len(encoded) == 0 {
		return newIdentity(state)
	}
	who, err := decodeIdentity(encoded)
	if err != nil {
		diags.AddError("Unreadable state", sentence(err))
	}
	return who
}

func decodeIdentity(encoded []byte) (who identity, err error) {
	// A field of another version may not fit, but the version is decoded all the same.
	err = json.Unmarshal(encoded, &who)
	switch {
	case who.Version > identityVersion:
		return who, fmt.Errorf("a newer release of the provider wrote this state (the resource's identity is version %d, and this release knows %d); "+
			"upgrade the provider", who.Version, identityVersion)
	case err != nil || who.Version < 1 || who.ID == "":
		return who, errors.New("the resource's identity in its private state is damaged; remove the resource with `terraform state rm` " +
			"and apply again with the same arguments, by which its tables recognise it")
	}
	return who, nil
}

func (who identity) store(ctx context.Context, into privateState, diags *diag.Diagnostics) {
	who.Version = identityVersion
	encoded, _ := json.Marshal(who) // It is plain data.
	diags.Append(into.SetKey(ctx, identityKey, encoded)...)
}

// after returns the identity with the ids under which a scan found it in tables. The review may be nil.
func (who identity) after(reviewed *review.Review) identity {
	if reviewed != nil {
		who.Predecessors = slices.Compact(slices.Sorted(slices.Values(slices.Concat(who.Predecessors, reviewed.Predecessors))))
	}
	return who
}

// ofSource is the identity as the engine takes it.
func (who identity) ofSource() source.Identity {
	return source.Identity{ID: who.ID, Predecessors: who.Predecessors, IsNew: who.isNew, Inherited: who.Inheritance.Gave()}
}
