// The tarball's bin/davit: a static program that starts libexec/davit with the loader and libraries in lib/.
//
// A program can name its loader only by an absolute path, and a script would need a shell. The libraries are named in
// an argument, not in LD_LIBRARY_PATH, so the programs that davit starts see the user's environment unchanged.

#include <sys/auxv.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  // The path that we were started by. Unlike /proc/self/exe, it is there in a chroot too.
  const auto* started = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  char* self = realpath(started, nullptr);
  if (self == nullptr) {
    std::fprintf(stderr, "error: cannot find %s: %m\n", started);
    return 1;
  }
  const std::string path = self;
  const std::string root = path.substr(0, path.rfind('/')) + "/..";
  const std::string loader = root + "/lib/loader/davit";  // The process is named after this file.
  const std::string program = root + "/libexec/davit";

  // The loader splits its path at colons before it expands $ORIGIN, so any folder name is safe. Its cache would offer
  // the host's name service modules, which are made for another glibc.
  std::vector<const char*> arguments = {loader.c_str(), "--inhibit-cache", "--library-path", "$ORIGIN/../lib",
                                        program.c_str()};
  arguments.insert(arguments.end(), argv + 1, argv + argc + 1);  // With the null that ends them.
  execv(loader.c_str(), const_cast<char**>(arguments.data()));
  std::fprintf(stderr, "error: cannot run %s: %m; keep the unpacked folder whole, and link to its bin/davit\n",
               loader.c_str());
  return 1;
}
