// Eggwright's runtime, MIT licence: each process reads and writes its own part of an array file.
// Include it after the header of a target.
#ifndef EGGWRIGHT_FILES_HPP
#define EGGWRIGHT_FILES_HPP

#include <fcntl.h>
#include <mpi.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "eggwright_loops.hpp"

namespace eggwright {

// NumPy's .npy, or the doubles alone in C order.
enum class Format { npy, bare };

namespace detail {

[[noreturn]] inline void failOn(const std::string& path, const std::string& cause) {
  throw std::runtime_error(path + ": " + cause);
}

// A file in memory. Only the pages that are touched are read or written.
class Mapping {
 public:
  Mapping(const std::string& path, bool writable) {
    const int file = open(path.c_str(), writable ? O_RDWR : O_RDONLY);
    if (file < 0) failOn(path, std::strerror(errno));
    struct stat status;
    void* start = fstat(file, &status) == 0 ? nullptr : MAP_FAILED;
    if (start == nullptr && (size = status.st_size) > 0)
      start = mmap(nullptr, size, PROT_READ | (writable ? PROT_WRITE : 0), MAP_SHARED, file, 0);
    const int error = errno;
    close(file);
    if (start == MAP_FAILED) failOn(path, std::strerror(error));
    bytes = static_cast<char*>(start);
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() {
    if (bytes != nullptr) munmap(bytes, size);
  }

  char* bytes = nullptr;
  Size size = 0;
};

// All elements of the tensor that `block` is part of.
inline Block wholeArray(const Block& block, char* bytes, bool fortranOrder) {
  Block whole;
  std::vector<int> order;
  for (const Mode& mode : block.modes) {
    order.insert(fortranOrder ? order.end() : order.begin(), static_cast<int>(whole.modes.size()));
    whole.modes.push_back({mode.length, 0, 1, mode.length, 0});
  }
  return packed(whole, order, reinterpret_cast<double*>(bytes));
}

inline std::string shapeText(const Block& block) {
  std::string text;
  for (const Mode& mode : block.modes)
    text += (text.empty() ? "" : ",") + std::to_string(mode.length);
  return "(" + text + (block.modes.size() == 1 ? ",)" : ")");
}

inline std::string npyHeader(const Block& block) {
  std::string text = "{'descr': '<f8', 'fortran_order': False, 'shape': " + shapeText(block) + "}";
  text.append(63 - (10 + text.size()) % 64, ' ').append("\n");
  return std::string("\x93NUMPY\x01\0", 8) + static_cast<char>(text.size() % 256) +
         static_cast<char>(text.size() / 256) + text;
}

// Checks a .npy header against the tensor, and returns where the data start.
inline Size readNpyHeader(const std::string& path, const Mapping& file, const Block& block,
                          bool& fortranOrder) {
  if (file.size < 12 || std::memcmp(file.bytes, "\x93NUMPY", 6) != 0)
    failOn(path, "not a .npy file");
  const Size start = file.bytes[6] == 1 ? 10 : 12;
  Size length = 0;
  for (Size k = start - 1; k >= 8; --k)
    length = length * 256 + static_cast<unsigned char>(file.bytes[k]);
  if (start + length > file.size || (start + length) % 8 != 0) failOn(path, "damaged header");

  std::string header;
  for (Size k = start; k < start + length; ++k)
    if (file.bytes[k] != ' ') header += file.bytes[k];
  const auto has = [&header](const std::string& text) { return header.find(text) != header.npos; };
  if (!has("'descr':'<f8'")) failOn(path, "not little-endian float64; save it with astype('<f8')");
  if (!has("'shape':" + shapeText(block))) failOn(path, "the shape must be " + shapeText(block));
  fortranOrder = has("'fortran_order':True");
  return start + length;
}

inline void createFile(const std::string& path, const std::string& header, Size size) {
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_TRUNC, 0666);
  if (file < 0) failOn(path, std::strerror(errno));
  const bool written = write(file, header.data(), header.size()) == ssize_t(header.size());
  int error = written && ftruncate(file, size) == 0 ? 0 : errno;
#ifdef __linux__
  // A full disk is then an error here, and not a signal when a page is first written.
  if (error == 0 && size > 0) error = posix_fallocate(file, 0, size);
#endif
  close(file);
  if (error != 0) failOn(path, std::strerror(error));
}

// Shared mappings of one file are coherent only within a node.
inline bool mayShareMappings() {
  static const bool oneNode = [] {
    MPI_Comm node;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    int here, everywhere;
    MPI_Comm_size(node, &here);
    MPI_Comm_size(MPI_COMM_WORLD, &everywhere);
    MPI_Comm_free(&node);
    int shared = here == everywhere && std::getenv("EGGWRIGHT_MPI_IO") == nullptr;
    MPI_Bcast(&shared, 1, MPI_INT, 0, MPI_COMM_WORLD);
    return shared != 0;
  }();
  return oneNode;
}

inline void writeCollectively(const std::string& path, Size start, const Block& block,
                              bool writes) {
  const auto check = [&path](int code) {
    char text[MPI_MAX_ERROR_STRING];
    int length;
    if (code != MPI_SUCCESS && MPI_Error_string(code, text, &length) == MPI_SUCCESS)
      failOn(path, text);
  };
  const int count = writes ? narrow(block.size(), "a write") : 0;
  const Block whole = wholeArray(block, nullptr, false);
  MPI_Datatype view;
  MPI_Type_dup(MPI_DOUBLE, &view);
  std::vector<int> order;
  for (std::size_t m = block.modes.size(); count > 0 && m-- > 0;) {
    const Size bytes = whole.modes[m].stride * sizeof(double);
    MPI_Datatype inner = view;
    MPI_Type_create_hvector(static_cast<int>(block.modes[m].extent), 1,
                            block.modes[m].period * bytes, inner, &view);
    MPI_Type_free(&inner);
    start += block.modes[m].shift * bytes;
    order.push_back(static_cast<int>(m));
  }
  MPI_Type_commit(&view);
  std::vector<double> elements(count);
  if (count > 0) copy(block, packed(block, order, elements.data()));

  MPI_File file;
  check(MPI_File_open(MPI_COMM_WORLD, path.c_str(), MPI_MODE_WRONLY, MPI_INFO_NULL, &file));
  check(MPI_File_set_view(file, start, MPI_DOUBLE, view, "native", MPI_INFO_NULL));
  check(MPI_File_write_all(file, elements.data(), count, MPI_DOUBLE, MPI_STATUS_IGNORE));
  check(MPI_File_close(&file));
  MPI_Type_free(&view);
}

}  // namespace detail

// A file that is read or written, perhaps many times. Within one node it stays mapped in between,
// which spares a fault for each page. Whoever else writes it must then do so in place.
class ArrayFile {
 public:
  ArrayFile(std::string path, Format format) : path_(std::move(path)), format_(format) {}

  // Collective if the file will be read `again`.
  EGGWRIGHT_OUTLINED void read(const Block& block, bool again) {
    if (!mapping_) mapping_ = std::make_unique<detail::Mapping>(path_, false);
    bool fortranOrder = false;
    const Size start =
        format_ == Format::npy ? detail::readNpyHeader(path_, *mapping_, block, fortranOrder) : 0;
    const Block whole = detail::wholeArray(block, mapping_->bytes + start, fortranOrder);
    if ((mapping_->size - start) / Size{sizeof(double)} < whole.size())
      detail::failOn(path_, "the file is cut short");
    copy(overlap(whole, block), block);
    if (!again || !detail::mayShareMappings()) mapping_.reset();
  }

  // Collective. Of the processes that hold copies of a block, only one should have `writes` set.
  EGGWRIGHT_OUTLINED void write(const Block& block, bool writes) {
    const std::string header = format_ == Format::npy ? detail::npyHeader(block) : "";
    const Size start = header.size();
    if (!mapping_) {
      const Size elements = detail::wholeArray(block, nullptr, false).size();
      int rank;
      MPI_Comm_rank(MPI_COMM_WORLD, &rank);
      // A rank may still be reading an input of the same path.
      MPI_Barrier(MPI_COMM_WORLD);
      if (rank == 0) detail::createFile(path_, header, start + elements * sizeof(double));
      MPI_Barrier(MPI_COMM_WORLD);
      if (!detail::mayShareMappings())
        return detail::writeCollectively(path_, start, block, writes);
      mapping_ = std::make_unique<detail::Mapping>(path_, true);
    }
    if (writes)
      copy(block, overlap(detail::wholeArray(block, mapping_->bytes + start, false), block));
  }

 private:
  std::string path_;
  Format format_;
  std::unique_ptr<detail::Mapping> mapping_;
};

}  // namespace eggwright

#endif
