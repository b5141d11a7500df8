package remote

import "golang.org/x/sys/windows"

// errRefused is the result of dialling a socket on which nothing listens.
const errRefused = windows.WSAECONNREFUSED
