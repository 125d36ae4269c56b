package app

// AnchorConfig names the witnesses and timestamp authorities.
type AnchorConfig struct{}
