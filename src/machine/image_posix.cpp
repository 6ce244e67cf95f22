#include "machine/image_posix.hpp"

#include "platform/files.hpp"

namespace cudaenv {

ProcessImage::ProcessImage(const Loader& loader, const fs::path& program,
                           const Variables& variables)
    : loader_(&loader), symbols_(std::make_shared<decltype(symbols_)::element_type>()) {
    // The loader resolves links for the $ORIGIN of a program, but not for that of a library.
    program_ = add(real_path(program).value_or(program), "", Object{});
    for (const std::string& entry : words_in(value_of(variables, "LD_PRELOAD"), ": ")) {
        if (contains(entry, "/")) {
            load(entry);
        } else {
            open(entry, program_->file);
        }
    }
    follow(program_);
    missing_.clear();
}

std::shared_ptr<const ProcessImage::Object>
ProcessImage::add(const fs::path& file, const std::string& name, const Object& parent) {
    Object object{file, ElfFile::read(file), {}};
    object.old_run_path = object.elf ? object.elf->old_run_path() : Paths{};
    for (const fs::path& directory : parent.old_run_path) {
        if (!is_one_of(directory, object.old_run_path)) {
            object.old_run_path.push_back(directory);
        }
    }
    const auto soname = object.elf ? object.elf->soname() : std::nullopt;
    auto shared = std::make_shared<const Object>(std::move(object));
    objects_.emplace(name, shared);
    objects_.emplace(soname.value_or(name), shared);
    return shared;
}

std::shared_ptr<const ProcessImage::Object> ProcessImage::search(const std::string& name,
                                                                 const Object& parent) {
    constexpr std::size_t most_objects = 2000;
    if (objects_.contains(name) || objects_.size() > most_objects) {
        return nullptr;
    }
    const auto run_path = parent.elf ? parent.elf->run_path() : std::nullopt;
    auto found =
        loader_->find(name, run_path ? Paths{} : parent.old_run_path, run_path.value_or(Paths{}));
    if (!found && !rescue_.empty()) {
        found = loader_->find(name, rescue_);
    }
    if (!found && std::ranges::count(missing_, name, &Lack::name) == 0) {
        missing_.push_back({name, parent.file});
    }
    return found ? add(found->path, name, parent) : nullptr;
}

void ProcessImage::follow(std::shared_ptr<const Object> first) {
    // The loader goes breadth first, which decides whose run path finds a library that two need.
    std::vector<std::shared_ptr<const Object>> queue{std::move(first)};
    for (std::size_t next = 0; next < queue.size(); ++next) {
        const auto object = queue[next];
        const auto& elf = object->elf;
        if (!elf) {
            continue;
        }
        for (const std::string& name : elf->needed()) {
            if (auto added = search(name, *object)) {
                queue.push_back(std::move(added));
            }
        }
    }
}

void ProcessImage::load(const fs::path& file) {
    follow(add(file, file.filename().string(), *program_));
}

void ProcessImage::open(const std::string& name, const fs::path& caller) {
    const auto found = std::ranges::find_if(
        objects_, [&](const auto& each) { return each.second->file == caller; });
    if (auto added = search(name, found == objects_.end() ? *program_ : *found->second)) {
        follow(std::move(added));
    }
}

Strings ProcessImage::unresolved(const ElfFile& elf,
                                 const std::function<bool(std::string_view)>& is_wanted) const {
    Strings names = elf.undefined_symbols(is_wanted);
    for (const auto& [name, object] : objects_) {
        const auto& file = object->elf;
        if (names.empty() || !file) {
            continue;
        }
        const auto [entry, is_new] = symbols_->try_emplace(object->file);
        auto& hashes = entry->second;
        if (is_new) {
            hashes = file->defined_hashes();
        }
        if (is_new && hashes) {
            std::ranges::sort(*hashes);
        }
        // A file whose symbol table is damaged may define any of them.
        std::erase_if(names, [&](const std::string& each) {
            return !hashes || std::ranges::binary_search(*hashes, symbol_hash(each));
        });
    }
    return names;
}

} // namespace cudaenv
