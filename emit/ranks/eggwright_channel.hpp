// Eggwright's runtime, MIT licence: how one process takes calls from Node. See emit/native/ranks.ts.
//
// A request comes on standard input, as doubles: the counts of its numbers, inputs and outputs, then the
// numbers, and then the bytes of each input and output. With a folder, array n is its file `n.in` or
// `n.out`. Without one, the inputs follow the request, and the outputs leave in lines of standard
// output, which a launcher passes on whole.
#ifndef EGGWRIGHT_CHANNEL_HPP
#define EGGWRIGHT_CHANNEL_HPP

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

namespace eggwright {

class Channel {
 public:
  using Size = std::int64_t;

  struct Request {
    std::vector<double> numbers, inputBytes, outputBytes;
  } request;

  // Empty if there is none.
  const std::string folder;

  explicit Channel(const char* given) : folder(given) {}

  std::string path(int slot, const char* suffix) const { return folder + "/" + std::to_string(slot) + suffix; }

  // False once Node has gone.
  bool await() {
    if (folder.empty()) skipTo(startOf(int(request.inputBytes.size())));
    position = 0;
    double counts[3];
    if (!take(counts, sizeof counts)) return false;
    const double* count = counts;
    for (auto* list : {&request.numbers, &request.inputBytes, &request.outputBytes}) {
      list->resize(std::size_t(*count++));
      if (!take(list->data(), Size(list->size() * sizeof(double)))) return false;
    }
    return true;
  }

  // Each byte can be had only once, and in order.
  void get(int slot, Size first, void* to, Size bytes) {
    if (!folder.empty()) return move(path(slot, ".in"), O_RDONLY, first, static_cast<char*>(to), bytes);
    skipTo(startOf(slot) + first);
    if (!take(to, bytes)) _exit(1);
    position += bytes;
  }

  std::string text(int slot) {
    std::string bytes(std::size_t(request.inputBytes[slot]), '\0');
    get(slot, 0, bytes.data(), Size(bytes.size()));
    return bytes;
  }

  // The parts of an output come in order.
  void put(int slot, Size first, const void* from, Size bytes) const {
    char* const start = static_cast<char*>(const_cast<void*>(from));
    if (!folder.empty()) return move(path(slot, ".out"), O_WRONLY | O_CREAT, first, start, bytes);
    for (Size done = 0; done < bytes; done += lineBytes)
      say(std::to_string(slot), start + done, std::min(lineBytes, bytes - done));
  }

  static void answer(const std::string& text) { say("done", text.data(), Size(text.size())); }

  // Node then ends all processes. To end this one first could lose the line.
  [[noreturn]] static void fail(const std::string& text) {
    say("failed", text.data(), Size(text.size()));
    sleep(patienceSeconds);
    _exit(1);
  }

  // A symbol of a shared library that has come as bytes. Its file lasts only while it is opened.
  static void* load(const std::string& library, const char* symbol, const std::string& folder) {
    const char* const temporary = std::getenv("TMPDIR");
    std::string name = (!folder.empty() ? folder : temporary && *temporary ? temporary : "/tmp") + "/eggwright-XXXXXX";
    const int file = mkstemp(name.data());
    if (file < 0) giveUp(name);
    close(file);
    move(name, O_WRONLY, 0, const_cast<char*>(library.data()), Size(library.size()));
    void* const handle = dlopen(name.c_str(), RTLD_NOW);
    unlink(name.c_str());
    void* const found = handle ? dlsym(handle, symbol) : nullptr;
    if (!found) throw std::runtime_error(std::string("cannot load the compiled code: ") + dlerror());
    return found;
  }

 private:
  static constexpr Size lineBytes = 3 << 14;
  static constexpr unsigned patienceSeconds = 20;

  // Among all inputs of the request.
  Size position = 0;

  Size startOf(int slot) const {
    Size start = 0;
    for (int n = 0; n < slot; ++n) start += Size(request.inputBytes[n]);
    return start;
  }

  static bool take(void* to, Size bytes) { return bytes == 0 || std::fread(to, 1, bytes, stdin) == std::size_t(bytes); }

  void skipTo(Size start) {
    if (start < position) throw std::logic_error("the inputs were read out of order");
    for (char passed[4096]; position < start;) {
      const Size bytes = std::min<Size>(sizeof passed, start - position);
      if (!take(passed, bytes)) _exit(1);
      position += bytes;
    }
  }

  [[noreturn]] static void giveUp(const std::string& path) { throw std::runtime_error(path + ": " + std::strerror(errno)); }

  static void move(const std::string& path, int flags, Size first, char* at, Size bytes) {
    const int file = open(path.c_str(), flags, 0600);
    if (file < 0) giveUp(path);
    for (Size moved; bytes > 0; first += moved, at += moved, bytes -= moved) {
      const Size most = std::min<Size>(bytes, 1 << 30);
      errno = EIO;
      moved = flags == O_RDONLY ? pread(file, at, most, first) : pwrite(file, at, most, first);
      if (moved <= 0) giveUp(path);
    }
    close(file);
  }

  // In base64, without padding.
  static void say(const std::string& label, const char* from, Size bytes) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string line = "eggwright: " + label + " ";
    const std::size_t start = line.size();
    line.resize(start + (bytes + 2) / 3 * 4);
    const auto byte = [&](Size at) { return at < bytes ? unsigned(static_cast<unsigned char>(from[at])) : 0u; };
    char* digit = &line[start];
    for (Size at = 0; at < bytes; at += 3) {
      const unsigned word = byte(at) << 16 | byte(at + 1) << 8 | byte(at + 2);
      for (int shift = 18; shift >= 0; shift -= 6) *digit++ = digits[word >> shift & 63];
    }
    line.resize(start + (4 * bytes + 2) / 3);
    line += '\n';
    std::fwrite(line.data(), 1, line.size(), stdout);
    std::fflush(stdout);
  }
};

}  // namespace eggwright

#endif
