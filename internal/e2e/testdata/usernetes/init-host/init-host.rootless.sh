#!/bin/bash
[ "$(id -u)" != 0 ]
