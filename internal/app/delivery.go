package app

// DeliveryConfig names the executors, and where notifications go.
type DeliveryConfig struct{}
