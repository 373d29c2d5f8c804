package provider

import (
	"fmt"
	"slices"
	"sync"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
)

// claims tell apart the resources of one run that use the same name for something.
type claims struct {
	mu     sync.Mutex
	byName map[string][]string
}

// rank counts the resources that have claimed a name before the one with these arguments did.
func (c *claims) rank(name string, args *config.Arguments) int {
	hash := args.Hash()
	c.mu.Lock()
	defer c.mu.Unlock()
	if at := slices.Index(c.byName[name], hash); at >= 0 {
		return at
	}
	if c.byName == nil {
		c.byName = map[string][]string{}
	}
	c.byName[name] = append(c.byName[name], hash)
	return len(c.byName[name]) - 1
}

// label is for the titles of a resource's warnings, which Terraform would merge with those of another that has the same template.
func (s *session) label(args *config.Arguments) string {
	if rank := s.templates.rank(args.Title(), args); rank > 0 {
		return fmt.Sprintf("%s, #%d", args.Title(), rank+1)
	}
	return args.Title()
}
