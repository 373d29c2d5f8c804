// Package config has the arguments as a user writes them, with their defaults and
// their validation, in plain Go. Arguments become a Spec and a Provider becomes
// Settings, which are what the engine takes.
//
// Nil stands for unset throughout. The tags give each argument's name.
package config
