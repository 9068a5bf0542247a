//! What a header says of the file of weights.

use super::file::{File, comment};
use crate::native::{Weight, Weights};

pub(super) const INCLUDES: &str = "#if defined(__unix__) || defined(__APPLE__)
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#endif
";

pub(super) fn describe(file: &mut File, weights: &Weights) -> String {
    let opening = "The file of weights. Elements are in row-major order, little-endian.";
    let mut lines = vec![opening.into(), String::new(), format!("{:>12} {:>12}  constant", "offset", "bytes")];
    let row = |Weight { name, r#type, offset, bytes, .. }: &Weight| format!("{offset:12} {bytes:12}  {name} : {type}");
    lines.extend(weights.constants.iter().map(row));
    let [bytes, alignment] = ["weights_bytes", "weights_alignment"].map(|name| file.macro_name(name));
    let [map, unmap] = ["map_weights", "unmap_weights"].map(|name| file.name(name));
    format!(
        "{}#define {bytes} {}
#define {alignment} {}
#if defined(__unix__) || defined(__APPLE__)
/* Maps the file for reading. Returns NULL and sets errno if that fails, to EINVAL if the file has another size. */
static inline const void *{map}(const char *path) {{
  void *data = MAP_FAILED;
  int error = EINVAL, file = open(path, O_RDONLY);
  if (file < 0) return NULL;
  if (lseek(file, 0, SEEK_END) == {bytes}) {{
    data = mmap(NULL, {bytes}, PROT_READ, MAP_PRIVATE, file, 0);
    error = errno;
  }}
  close(file);
  errno = error;
  return data == MAP_FAILED ? NULL : data;
}}
static inline void {unmap}(const void *weights) {{ munmap((void *)weights, {bytes}); }}
#endif
",
        comment(&lines),
        weights.bytes,
        weights.alignment
    )
}
