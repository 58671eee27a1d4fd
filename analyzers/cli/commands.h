#pragma once

#include <string>
#include <vector>

namespace gapscope {

using Arguments = std::vector<std::string>;

// Each takes the arguments after its name, and returns the exit code or throws UserError.
int run_analyze(const Arguments& arguments);
int run_compare(const Arguments& arguments);
int run_explain(const Arguments& arguments);
int run_inspect(const Arguments& arguments);
int run_probe(const Arguments& arguments);
int run_record(const Arguments& arguments);
int run_record_block(const Arguments& arguments);
int run_watch(const Arguments& arguments);

}  // namespace gapscope
