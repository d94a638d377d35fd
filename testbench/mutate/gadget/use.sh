#!/bin/sh
# Writes 5 and 3, and reads the register at $1.
busybox devmem 0xA0000000 32 5
busybox devmem 0xA0000004 32 3
busybox devmem "$1"
