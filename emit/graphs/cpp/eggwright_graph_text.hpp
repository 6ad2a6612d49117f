// Eggwright's runtime, MIT licence: the bytes and lines of a file, plain or gzipped, as a stream.
#ifndef EGGWRIGHT_GRAPH_TEXT_HPP
#define EGGWRIGHT_GRAPH_TEXT_HPP

#include <dlfcn.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <string>

#include "eggwright_graph_grid.hpp"

namespace eggwright::graphs {

// What is wrong with a file. With a line, which counts from 1, `text` is that line with its end.
struct FileFault {
  std::string text;
  Index line = 0;
};

// The system's zlib. It is loaded when a file needs it, so building needs none of its headers.
class Inflater {
 public:
  // zlib's `z_stream`.
  struct Stream {
    const char* input;
    unsigned inputLeft;
    unsigned long inputTotal;
    char* output;
    unsigned outputLeft;
    unsigned long outputTotal;
    void* internals[5];
    int dataType;
    unsigned long checksum, reserved;
  } stream{};
  bool isBetweenMembers = false;

  Inflater() {
    constexpr int gzipWindow = 15 + 16;
    if (find<int(Stream*, int, const char*, int)>("inflateInit2_")(&stream, gzipWindow, "1", sizeof stream) != 0) throw std::bad_alloc();
  }
  Inflater(const Inflater&) = delete;
  ~Inflater() { end(&stream); }

  // False if the data are damaged.
  bool advance() {
    if (isBetweenMembers) reset(&stream);
    const int status = inflate(&stream, 0);
    isBetweenMembers = status == 1;
    return status == 0 || status == 1;
  }

 private:
  int (*const inflate)(Stream*, int) = find<int(Stream*, int)>("inflate");
  int (*const reset)(Stream*) = find<int(Stream*)>("inflateReset");
  int (*const end)(Stream*) = find<int(Stream*)>("inflateEnd");

  template <class Function>
  static Function* find(const char* name) {
    for (const char* file : {"libz.so.1", "libz.1.dylib"})
      if (void* const library = dlopen(file, RTLD_NOW)) return reinterpret_cast<Function*>(dlsym(library, name));
    throw FileFault{"is gzipped, and this machine has no zlib. Install it, or unpack the file"};
  }
};

class TextFile {
 public:
  // Only a comment may be longer, and is then cut.
  static constexpr size_t lineBytes = 1 << 12;
  // The line that was read last, without its end, and its number from 1.
  std::string line;
  Index number = 0;
  bool isEnded = false;

  explicit TextFile(const std::string& path) : raw(room), unpacked(room) {
    struct stat status;
    // It is read more than once, and to open a pipe could take for ever.
    if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) throw FileFault{"is not a regular file"};
    file.reset(std::fopen(path.c_str(), "rb"));
    if (!file) throw unreadable();
    const size_t count = readRaw();
    next = raw;
    last = next + count;
    if (count < 2 || raw[0] != '\x1f' || raw[1] != '\x8b') return;
    inflater = std::make_unique<Inflater>();
    inflater->stream.input = next;
    inflater->stream.inputLeft = unsigned(count);
    last = next;
  }

  // The next byte, or -1.
  int get() { return next < last || refill() ? static_cast<unsigned char>(*next++) : -1; }

  // Counts the lines that it passes.
  void skip(Index bytes) {
    for (int byte, before = 0; bytes-- > 0 && (byte = get()) >= 0; before = byte) number += byte == '\r' || (byte == '\n' && before != '\r');
  }

  bool readLine() {
    line.clear();
    int byte = get();
    if (byte == '\n' && followsReturn) byte = get();
    if (byte < 0) return false;
    for (; byte >= 0 && byte != '\n' && byte != '\r'; byte = get()) {
      const char* const first = next - 1;
      while (next < last && *next != '\n' && *next != '\r') ++next;
      line.append(first, min(next - first, lineBytes + 1 - line.size()));
    }
    followsReturn = byte == '\r';
    isEnded = byte >= 0;
    ++number;
    return true;
  }

  // The line that was read last. A comment stands for whatever follows it.
  FileFault fault() { return {line + (!isEnded ? "" : isAtEnd() ? "\n" : "\n#"), number}; }

 private:
  static constexpr size_t room = 1 << 16;
  struct Close {
    void operator()(FILE* open) const { std::fclose(open); }
  };
  std::unique_ptr<FILE, Close> file;
  std::unique_ptr<Inflater> inflater;
  Buffer<char> raw, unpacked;
  const char *next = nullptr, *last = nullptr;
  Index rawBytes = 0;
  bool followsReturn = false;

  static FileFault unreadable() { return {std::string("cannot be read: ") + std::strerror(errno)}; }

  bool isAtEnd() {
    const int byte = get();
    return byte < 0 || (byte == '\n' && followsReturn && get() < 0);
  }

  size_t readRaw() {
    const size_t count = std::fread(raw, 1, room, file.get());
    if (std::ferror(file.get())) throw unreadable();
    rawBytes += count;
    return count;
  }

  bool refill() {
    if (!inflater) {
      next = raw;
      last = next + readRaw();
      return next < last;
    }
    Inflater::Stream& stream = inflater->stream;
    stream.output = unpacked;
    stream.outputLeft = room;
    while (stream.outputLeft == room) {
      if (stream.inputLeft == 0) stream.input = raw, stream.inputLeft = unsigned(readRaw());
      if (stream.inputLeft == 0 && inflater->isBetweenMembers) break;
      if (!inflater->advance())
        throw FileFault{"is a truncated or damaged gzip file, by byte " + std::to_string(rawBytes - stream.inputLeft)};
    }
    next = unpacked;
    last = stream.output;
    return next < last;
  }
};

}  // namespace eggwright::graphs

#endif
