// bufsat compare --set mine
// bufsat compare --set default=none
// bufsat compare --set both=speed,memory
// bufsat compare --set mine=tests/cases/rules/unbound.rules

func.func @main() {
  return
}
