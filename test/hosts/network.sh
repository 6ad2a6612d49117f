#!/bin/sh
# A launcher for two machines, 10.0.0.2 and 10.0.0.3, in a network that reaches nothing else. Each has its
# own namespaces for the network, the host's name, shared memory and temporary files, and mpirun is on a third.
set -e
case $1 in
--inside)
  shift
  mount -t tmpfs none /run
  ip link set lo up
  ip link add switch type bridge
  ip address add 10.0.0.1/24 dev switch
  ip link set switch up
  for n in 2 3; do
    ip netns add 10.0.0.$n
    ip link add port$n type veth peer name eth0 netns 10.0.0.$n
    ip link set port$n master switch up
    ip -n 10.0.0.$n address add 10.0.0.$n/24 dev eth0
    ip -n 10.0.0.$n link set eth0 up
    ip -n 10.0.0.$n link set lo up
  done
  cp "$0" /run/network.sh
  exec mpirun --mca plm_rsh_agent 'sh /run/network.sh --login' --mca plm_rsh_no_tree_spawn 1 \
    --mca btl self,tcp --mca pml ob1 --mca mpi_yield_when_idle 1 "$@"
  ;;
--login)
  # As with ssh, the command is one text, and no variable comes along.
  host=$2
  shift 2
  exec ip netns exec "$host" unshare --uts --ipc --mount env -i PATH="$PATH" HOME=/tmp MACHINE="$MACHINE" sh -c '
    hostname "host-${0##*.}"
    for folder in /tmp /dev/shm "$1"; do [ ! -d "$folder" ] || mount -t tmpfs none "$folder"; done
    cd /
    eval "$2"' "$host" "${EGGWRIGHT_CACHE_DIR:-/tmp}" "$*"
  ;;
*)
  exec unshare --map-root-user --net --mount sh "$0" --inside "$@"
  ;;
esac
