package ui

// icons holds each icon's path on a grid of 20 by 20.
var icons = map[string]string{
	"agent":    "M4 7h12v9H4zM10 7V3.5M7.5 11v1M12.5 11v1",
	"alert":    "M10 3 2.5 16.5h15zM10 8v4M10 14.2v.1",
	"arrow":    "M4 10h12M11 5l5 5-5 5",
	"check":    "m4 10.5 4 4 8-9",
	"clock":    ring + "M10 6v4l2.5 2",
	"cross":    "m5 5 10 10M15 5 5 15",
	"document": "M5 2.5h6.5L15.5 6.5v11H5zM11 2.5V7h4.5M8 11h4.5M8 14h4.5",
	"download": "M10 3v10M6 9l4 4 4-4M4 17h12",
	"edit":     "m3.5 16.5.8-3.6L13.5 3.5l3 3-9.4 9.2zM11.5 5.5l3 3",
	"flag":     "M5 17.5V3M5 3.5h10.5L13 7.5l2.5 4H5",
	"info":     ring + "M10 9.5V14M10 6.4v.1",
	"key":      "M6.5 10a3.5 3.5 0 1 0 .01 0M9 11l8-8M14 6l2.5 2.5",
	"lock":     "M4.5 9h11v8h-11zM7 9V6a3 3 0 0 1 6 0v3",
	"message":  "M3 4h14v10H9l-4 3v-3H3z",
	"person":   "M10 3a3.2 3.2 0 1 0 .01 0M3.5 17a6.5 5 0 0 1 13 0",
	"search":   "M9 3a6 6 0 1 0 .01 0M13.5 13.5 17 17",
	"shield":   "M10 2.5 3.5 5v5c0 4 3 6.5 6.5 7.5 3.5-1 6.5-3.5 6.5-7.5V5zM7.2 10l2 2 3.6-4",
	"tool":     "m7 6-4 4 4 4M13 6l4 4-4 4",
}

const ring = "M10 2.5a7.5 7.5 0 1 0 .01 0"
