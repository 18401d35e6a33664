package reporter

var JobMarker = jobMarker
